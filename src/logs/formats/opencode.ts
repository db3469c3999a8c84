import { z } from "zod";
import { anything, listOf, optional, text, timeMs, tokens, usd } from "./fields.ts";
import { argumentsOf, checkedUsage, idsByTime, isBefore, servedBy, unknownType } from "./plain-fields.ts";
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
    variant: text,
    summary: anything,
    tokens: optional(countsSchema),
    cost: usd,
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

type Message = z.infer<typeof messageSchema>;

const flatSchema = z.object({
  type: z.string(),
  time: optional(z.object({ created: timeMs })),
  text,
  command: text,
  output: optional(z.union([z.string(), z.object({ output: z.string() }).transform(({ output }) => output)])),
  status: text,
  summary: text,
  recent: text,
  model: optional(z.object({ providerID: text, id: text })),
  tokens: optional(countsSchema),
  cost: usd,
  content: listOf(
    z.object({
      type: text,
      text,
      id: text,
      name: text,
      state: optional(
        z.object({
          input: anything,
          content: listOf(z.object({ text })),
          error: optional(z.object({ message: text })),
        }),
      ),
    }),
  ),
});

/** Version 2's flat message in the shape of version 1, with its type as the role. */
function unflatten(flat: z.infer<typeof flatSchema>): Message {
  const { type, time, tokens, cost, model, status = "completed" } = flat;
  const said = [flat.text, flat.command, flat.output, flat.summary, flat.recent].filter(Boolean).join("\n");
  const parts = flat.content.map(({ type, text, id, name, state }) => {
    const output = state?.error?.message ?? state?.content.map((each) => each.text ?? "").join("\n");
    return {
      type,
      text,
      callID: id,
      tool: type === "tool" ? name : undefined,
      state: { input: state?.input, output },
    };
  });
  const summary = type === "compaction" && status === "completed";
  return {
    info: { role: type, time, tokens, cost, providerID: model?.providerID, modelID: model?.id, summary },
    parts: said ? [{ type: "text", text: said, synthetic: type !== "user" }] : parts,
  };
}

const ROLES = /^(user|assistant|synthetic|system|skill|shell|compaction|idle|\w+-switched)$/;

const infoSchema = z.object({
  id: z.string(),
  version: text,
  directory: text,
  location: optional(z.object({ directory: text })),
});
const exportSchema = z.object({
  info: infoSchema,
  messages: z.array(optional(z.union([messageSchema, flatSchema.transform(unflatten)]))),
});

/** Before this release, the output count took in the reasoning. */
const REASONING_APART_FROM = "1.3.16";

function usageOf(
  counts: z.infer<typeof countsSchema>,
  version: string | undefined,
): RecordedUsage | undefined {
  const { total, input, output, reasoning, cache: { read = 0, write = 0 } = {} } = counts;
  const inputTokens = input + read + write;
  const isOld = isBefore(version, REASONING_APART_FROM);
  // A session keeps the version that began it, so the message's own total is the better witness.
  const isInside = total === inputTokens + output || (isOld && total !== inputTokens + output + reasoning);
  const outputTokens = isInside ? output : output + reasoning;
  return checkedUsage({ inputTokens, cacheReadTokens: read, cacheWriteTokens: write, outputTokens });
}

function readExport(value: unknown, sink: LogSink): void {
  const { info: session, messages = [undefined] } = exportSchema.safeParse(value).data ?? {};
  sink.describe({
    id: session?.id,
    project: session?.directory ?? session?.location?.directory,
    version: session?.version,
  });
  const thread = createThread("", sink);
  let model: string | undefined;
  for (const message of messages) {
    if (!message) {
      sink.passOver("unreadable message");
      continue;
    }
    const { info, parts } = message;
    const atMs = info.time?.created;
    const texts = parts.filter(({ type }) => type === "text");
    const usage = info.tokens && usageOf(info.tokens, session?.version);
    model = servedBy(info.providerID, info.modelID) ?? model;
    if (usage && model && info.cost) sink.cost(model, { usage, usd: info.cost });
    if (!ROLES.test(info.role)) sink.passOver(unknownType(info.role));
    if (info.role === "compaction") {
      if (usage) sink.bill({ ids: idsByTime(atMs, usage), model, usage, atMs });
      if (!info.summary) continue;
      thread.cut();
    }
    if (info.role !== "assistant") {
      for (const part of texts) thread.say(part.synthetic ? "note" : "task", part.text ?? "", atMs);
      continue;
    }
    const said = texts.map((part) => part.text).join("\n");
    thread.request({ ids: idsByTime(atMs, usage), model, usage, effort: info.variant }, atMs);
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
  messages: z.tuple(
    [z.union([z.object({ info: z.object({}) }), z.object({ type: z.string(), time: z.object({}) })])],
    z.unknown(),
  ),
});

/** What `opencode export` prints. */
export const opencode: LogFormat = {
  name: "opencode",
  recognizes: (value) => signature.safeParse(value).success,
  open: (sink) => ({ read: (value) => readExport(value, sink) }),
};
