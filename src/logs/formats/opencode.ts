import { z } from "zod";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, idsByTime, servedBy } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage } from "./reader.ts";
import { createThread } from "./thread.ts";

const countsSchema = z.object({
  total: tokens,
  input: tokens,
  output: tokens,
  reasoning: tokens,
  cache: optional(z.object({ read: tokens, write: tokens })),
});

const messageSchema = z.object({
  info: z.object({
    role: z.string(),
    time: optional(z.object({ created: timeMs })),
    providerID: text,
    modelID: text,
    summary: anything,
    tokens: optional(countsSchema),
  }),
  parts: listOf(
    z.object({
      type: text,
      text,
      synthetic: anything,
      callID: text,
      tool: text,
      state: optional(z.object({ input: anything, output: text, error: text })),
    }),
  ),
});

const infoSchema = z.object({ id: z.string(), version: text, directory: text });
const exportSchema = z.object({ info: infoSchema, messages: z.array(optional(messageSchema)) });

/** Before this release, the output count took in the reasoning. */
const REASONING_APART_FROM = "1.3.16";

function usageOf(
  counts: z.infer<typeof countsSchema>,
  version: string | undefined,
): RecordedUsage | undefined {
  const { total, input, output, reasoning, cache: { read = 0, write = 0 } = {} } = counts;
  const inputTokens = input + read + write;
  const isOld =
    /^\d/.test(version ?? "") &&
    (version ?? "").localeCompare(REASONING_APART_FROM, "en", { numeric: true }) < 0;
  // A session keeps the version that began it, so the message's own total is the better witness.
  const isInside = total === inputTokens + output || (isOld && total !== inputTokens + output + reasoning);
  const outputTokens = isInside ? output : output + reasoning;
  return checkedUsage({ inputTokens, cacheReadTokens: read, cacheWriteTokens: write, outputTokens });
}

function readExport(value: unknown, sink: LogSink): void {
  const { info: session, messages = [undefined] } = exportSchema.safeParse(value).data ?? {};
  sink.describe({ id: session?.id, project: session?.directory, version: session?.version });
  const thread = createThread("", sink);
  for (const message of messages) {
    if (!message) {
      sink.passOver("unreadable message");
      continue;
    }
    const { info, parts } = message;
    const atMs = info.time?.created;
    const texts = parts.filter(({ type }) => type === "text");
    if (info.role !== "assistant") {
      for (const part of texts) thread.say(part.synthetic ? "note" : "task", part.text ?? "", atMs);
      continue;
    }
    const usage = info.tokens && usageOf(info.tokens, session?.version);
    const said = texts.map((part) => part.text).join("\n");
    thread.request(
      { ids: idsByTime(atMs, usage), model: servedBy(info.providerID, info.modelID), usage },
      atMs,
    );
    thread.reply(said);
    for (const { callID, tool, state } of parts) {
      if (!tool) continue;
      thread.call(callID, tool, argumentsOf(state?.input));
      thread.result(callID, state?.output ?? state?.error ?? "");
    }
    if (info.summary !== true) continue;
    thread.cut();
    thread.say("note", said);
  }
  thread.cut();
}

const signature = z.object({
  info: infoSchema,
  messages: z.tuple([z.object({ info: z.object({}) })], z.unknown()),
});

/** What `opencode export` prints. */
export const opencode: LogFormat = {
  name: "opencode",
  recognizes: (value) => signature.safeParse(value).success,
  open: (sink) => ({ read: (value) => readExport(value, sink) }),
};
