import { z } from "zod";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, idsByTime, servedBy, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage, ValueReader } from "./reader.ts";
import { createThread } from "./thread.ts";

const usageSchema = optional(
  z
    .object({ input: tokens, cacheRead: tokens, cacheWrite: tokens, cacheWrite1h: tokens, output: tokens })
    .transform((counts) =>
      checkedUsage({
        inputTokens: counts.input + counts.cacheRead + counts.cacheWrite,
        cacheReadTokens: counts.cacheRead,
        cacheWriteTokens: counts.cacheWrite,
        hourWriteTokens: counts.cacheWrite1h,
        outputTokens: counts.output,
      }),
    ),
);

const messageSchema = z.object({
  role: text,
  content: anything,
  provider: text,
  model: text,
  toolCallId: text,
  stopReason: text,
  command: text,
  output: text,
  timestamp: timeMs,
  usage: usageSchema,
});

const lineSchema = z.object({
  type: text,
  id: text,
  cwd: text,
  timestamp: timeMs,
  summary: text,
  content: anything,
  model: text,
  usage: usageSchema,
  message: optional(messageSchema),
});

const partsSchema = listOf(z.object({ type: text, text, id: text, name: text, arguments: anything }));

const BOOKKEEPING = new Set([
  "model_change",
  "thinking_level_change",
  "custom",
  "label",
  "session_info",
  "usage",
]);

const hourLongOf = (usage: RecordedUsage | undefined): boolean | undefined =>
  usage?.cacheWriteTokens ? usage.hourWriteTokens > 0 : undefined;

function open(sink: LogSink): ValueReader {
  const thread = createThread("", sink);
  let model: string | undefined;

  function readMessage(message: z.infer<typeof messageSchema>, atMs: number | undefined): void {
    const { role, content, usage } = message;
    if (role === "toolResult") thread.result(message.toolCallId, textOf(content, sink), atMs);
    else if (role === "bashExecution") thread.say("note", `${message.command}\n${message.output}`, atMs);
    else if (role !== "assistant") thread.say(role === "user" ? "task" : "note", textOf(content, sink), atMs);
    // A reply that was aborted before it began was never billed, and is not sent again.
    else if (usage || !/^(aborted|error)$/.test(message.stopReason ?? "")) {
      model = servedBy(message.provider, message.model);
      thread.request({ ids: idsByTime(atMs, usage), model, usage, hourLong: hourLongOf(usage) }, atMs);
      for (const part of partsSchema.parse(content)) {
        if (part.type === "text") thread.reply(part.text ?? "");
        if (part.type === "toolCall") thread.call(part.id, part.name ?? "tool", argumentsOf(part.arguments));
      }
    }
  }

  return {
    read(value) {
      const line = lineSchema.safeParse(value).data;
      if (!line) return sink.passOver("unreadable line");
      const { type, message, usage, timestamp: atMs } = line;
      if (usage) sink.bill({ ids: idsByTime(atMs, usage), model: line.model ?? model, usage, atMs });
      if (type === "compaction") thread.cut();

      if (type === "session") sink.describe({ id: line.id, project: line.cwd });
      else if (message) readMessage(message, message.timestamp ?? atMs);
      else if (type === "compaction" || type === "branch_summary" || type === "custom_message")
        thread.say("note", line.summary ?? textOf(line.content, sink), atMs);
      else if (!BOOKKEEPING.has(type ?? "")) sink.passOver(unknownType(type));
    },
    finish: thread.cut,
  };
}

const signature = z.union([
  z.object({ type: z.literal("session"), id: z.string(), cwd: z.string() }),
  z.object({ type: z.literal("message"), message: z.object({ role: z.string() }) }),
]);

export const pi: LogFormat = { name: "pi", recognizes: (line) => signature.safeParse(line).success, open };
