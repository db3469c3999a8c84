import { z } from "zod";
import type { ToolCall } from "../../conversation/messages.ts";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, combineUsage, NOTHING_USED } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage, ValueReader } from "./reader.ts";

const metricsSchema = z.object({
  requests: optional(z.object({ count: tokens })),
  usage: z.object({
    inputTokens: tokens,
    cacheReadTokens: tokens,
    cacheWriteTokens: tokens,
    outputTokens: tokens,
  }),
});

const lineSchema = z.object({
  type: z.string(),
  id: text,
  timestamp: timeMs,
  data: z.object({
    sessionId: text,
    context: optional(z.object({ cwd: text, branch: text })),
    copilotVersion: text,
    newModel: text,
    selectedModel: text,
    model: text,
    outputTokens: tokens,
    toolRequests: listOf(z.object({ name: z.string(), arguments: anything })),
    modelMetrics: optional(z.record(z.string(), metricsSchema)),
  }),
});

type Line = z.infer<typeof lineSchema>;

/** Input is logged only as a total for each model, when the client shuts down. */
function open(sink: LogSink): ValueReader {
  const billed = new Map<string, { usage: RecordedUsage; requests: number }>();
  let model: string | undefined;
  let sinceShutdown: { line: Line; model: string | undefined }[] = [];

  const callsOf = ({ data }: Line): ToolCall[] =>
    data.toolRequests.map((call) => ({ id: "", name: call.name, arguments: argumentsOf(call.arguments) }));

  function readShutdown({ id, timestamp: atMs, data }: Line): void {
    for (const [name, metrics] of Object.entries(data.modelMetrics ?? {})) {
      const total = { usage: { ...NOTHING_USED, ...metrics.usage }, requests: metrics.requests?.count ?? 0 };
      const last = billed.get(name);
      // After a resume, a shutdown repeats the earlier counts. One that is smaller has started again.
      const earlier = last && last.usage.inputTokens <= total.usage.inputTokens ? last : undefined;
      billed.set(name, total);
      const usage = checkedUsage(combineUsage(total.usage, earlier?.usage ?? NOTHING_USED, -1));
      if (!usage) continue;
      const sums = Math.max(0, total.requests - (earlier?.requests ?? 0));
      const calls = sinceShutdown.flatMap(({ line }) => callsOf(line));
      sink.bill({ ids: id ? [`${id}:${atMs}:${name}`] : [], model: name, usage, atMs, sums, calls });
      sinceShutdown = [];
    }
  }

  return {
    read(value) {
      const line = lineSchema.safeParse(value).data;
      if (!line) return sink.passOver("unreadable line");
      const { type, data } = line;
      model = data.newModel ?? data.selectedModel ?? data.model ?? model;
      const { sessionId: id, copilotVersion: version, context } = data;
      if (type === "session.start")
        sink.describe({ id, version, project: context?.cwd, branch: context?.branch });
      if (type === "assistant.message") sinceShutdown.push({ line, model });
      if (type === "session.shutdown") readShutdown(line);
    },
    finish() {
      for (const { line, model: own = model } of sinceShutdown) {
        const { id, timestamp: atMs, data } = line;
        const usage = checkedUsage({ outputTokens: data.outputTokens });
        sink.passOver("reply whose input is not recorded, as no shutdown follows it");
        if (usage)
          sink.bill({
            ids: id ? [`${id}:${atMs}`] : [],
            model: own,
            usage,
            atMs,
            sums: 1,
            calls: callsOf(line),
          });
      }
    },
  };
}

const signature = z.object({ type: z.string().regex(/^(session|user|assistant)\.\w+$/), data: z.object({}) });

export const copilotCli: LogFormat = {
  name: "copilot-cli",
  recognizes: (line) => signature.safeParse(line).success,
  open,
};
