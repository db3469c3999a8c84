import { z } from "zod";
import type { Message } from "../../conversation/messages.ts";
import { anything, listOf, optional, text, timeMs, tokens, usd } from "./fields.ts";
import { argumentsOf, checkedUsage, idsByTime, servedBy, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage, Sign, ValueReader } from "./reader.ts";
import { REWOUND, someOf, watchSetting } from "./signs.ts";
import { createThread } from "./thread.ts";

const countsSchema = z.object({
  input: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
  cacheWrite1h: tokens,
  output: tokens,
  cost: optional(z.object({ input: usd, cacheRead: usd, cacheWrite: usd, output: usd, total: usd })),
});

const toolSchema = z.object({
  name: z.string(),
  description: z.string().catch(""),
  parameters: z.record(z.string(), z.unknown()).catch({}),
});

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
  usage: optional(countsSchema),
  sections: optional(z.record(z.string(), text)),
  toolsAdded: listOf(toolSchema),
  toolsRemoved: listOf(toolSchema),
});

const lineSchema = z.object({
  type: text,
  id: text,
  parentId: text,
  cwd: text,
  timestamp: timeMs,
  summary: text,
  content: anything,
  kind: text,
  provider: text,
  model: text,
  thinkingLevel: text,
  firstKeptEntryId: text,
  targetId: text,
  replacement: anything,
  usage: optional(countsSchema),
  message: optional(messageSchema),
});

const partsSchema = listOf(z.object({ type: text, text, id: text, name: text, arguments: anything }));

type Line = z.infer<typeof lineSchema>;
type Said = z.infer<typeof messageSchema>;

/** A session is a tree of these. A request holds those on the way to the newest. */
interface Entry extends Pick<Line, "id" | "firstKeptEntryId"> {
  readonly parent: Entry | undefined;
  readonly isCompaction: boolean;
  message: Message | undefined;
}

const NOTES = new Set(["compaction", "branch_summary", "custom_message"]);
const BOOKKEEPING = new Set(
  "session model_change thinking_level_change custom label session_info usage context_edit".split(" "),
);

const hourLongOf = (usage: RecordedUsage | undefined): boolean | undefined =>
  usage?.cacheWriteTokens ? usage.hourWriteTokens > 0 : undefined;

/** After a compaction: its summary, the newest entries that it kept, and what followed. */
function historyAt(leaf: Entry | undefined): Message[] {
  const path: Entry[] = [];
  for (let entry = leaf; entry; entry = entry.parent) path.push(entry);
  path.reverse();
  const compaction = path.findLast(({ isCompaction }) => isCompaction);
  const from = path.findIndex(
    (entry) => entry === compaction || (entry.id && entry.id === compaction?.firstKeptEntryId),
  );
  const kept = path.slice(Math.max(0, from)).filter(({ isCompaction }) => !isCompaction);
  return [compaction, ...kept].flatMap((entry) => entry?.message ?? []);
}

function open(sink: LogSink): ValueReader {
  const thread = createThread("", sink);
  const entries = new Map<string | undefined, Entry>();
  const watchEffort = watchSetting("effort");
  let leaf: Entry | undefined;
  let model: string | undefined;
  let effort: string | undefined;

  function readUsage(counts: Line["usage"], model: string | undefined): RecordedUsage | undefined {
    if (!counts) return undefined;
    const usage = checkedUsage({
      inputTokens: counts.input + counts.cacheRead + counts.cacheWrite,
      cacheReadTokens: counts.cacheRead,
      cacheWriteTokens: counts.cacheWrite,
      hourWriteTokens: counts.cacheWrite1h,
      outputTokens: counts.output,
    });
    const { total, input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = counts.cost ?? {};
    const isItemised = total && Math.abs(input + cacheRead + cacheWrite + output - total) < total / 1000;
    const usdByKind = isItemised ? { input, cacheRead, cacheWrite, output } : undefined;
    if (usage && model && total) sink.cost(model, { usage, usd: total, usdByKind });
    return usage;
  }

  function readReply(said: Said, atMs: number | undefined): Message | undefined {
    const named = servedBy(said.provider, said.model);
    const usage = readUsage(said.usage, named);
    // A reply that was aborted before it began was never billed, and is not sent again.
    if (!usage && /^(aborted|error)$/.test(said.stopReason ?? "")) return undefined;
    model = named;
    thread.request({ ids: idsByTime(atMs, usage), model, usage, effort, hourLong: hourLongOf(usage) }, atMs);
    const parts = partsSchema.parse(said.content);
    const content = parts.flatMap((part) => (part.type === "text" && part.text) || []).join("\n");
    const calls = parts
      .filter(({ type }) => type === "toolCall")
      .map(({ id = "", name = "tool", arguments: given }) => ({ id, name, arguments: argumentsOf(given) }));
    thread.reply(content);
    for (const call of calls) thread.call(call.id, call.name, call.arguments);
    return { role: "assistant", content, calls };
  }

  /** The first gives the system prompt and tools, and later ones what changed in them. */
  function readSystem({ content, sections = {}, toolsAdded, toolsRemoved }: Said): void {
    const prompt = [textOf(content, sink), ...Object.values(sections)].filter(Boolean).join("\n\n");
    sink.preamble({ messages: [{ role: "system", content: prompt }], tools: toolsAdded });
    if (!thread.hasBegun()) return;
    const tools = [...toolsAdded, ...toolsRemoved].map(({ name }) => name);
    if (tools.length > 0) thread.notice({ kind: "tools", text: `tools: ${someOf(tools)} changed` });
    if (prompt)
      thread.notice({
        kind: "system prompt",
        text: `system prompt: ${someOf(Object.keys(sections)) || "text"} changed`,
      });
  }

  function readMessage(said: Said, atMs: number | undefined): Message | undefined {
    const { role, toolCallId: callId } = said;
    if (role === "assistant") return readReply(said, atMs);
    if (role === "system") return void readSystem(said);
    const content = role === "bashExecution" ? `${said.command}\n${said.output}` : textOf(said.content, sink);
    if (role === "toolResult") {
      thread.result(callId, content, atMs);
      return { role: "tool", content, callId };
    }
    thread.say(role === "user" ? "task" : "note", content, atMs);
    return { role: "user", content, isNote: role !== "user" };
  }

  function rewrite(sign: Sign): void {
    thread.cut(historyAt(leaf));
    thread.notice(sign);
  }

  function readEdit({ targetId, replacement }: Line): void {
    const target = targetId === undefined ? undefined : entries.get(targetId);
    if (!target?.message) return;
    const given = (replacement as { content?: unknown } | null | undefined)?.content ?? replacement;
    target.message = given === null ? undefined : { ...target.message, content: textOf(given, sink) };
    rewrite({ kind: "rewound", text: "an earlier message was edited" });
  }

  return {
    read(value) {
      const line = lineSchema.safeParse(value).data;
      if (!line) return sink.passOver("unreadable line");
      const { type = "", id, firstKeptEntryId, timestamp: atMs } = line;
      const named = servedBy(line.provider, line.model) ?? model;
      const usage = readUsage(line.usage, named);
      const isWarming = line.kind === "cache_warm";
      if (usage) sink.bill({ ids: idsByTime(atMs, usage), model: named, usage, atMs, isWarming });
      if (isWarming) thread.warm(atMs);
      if (type === "session") sink.describe({ id, project: line.cwd });
      watchEffort(line.thinkingLevel, thread);
      effort = line.thinkingLevel ?? effort;

      const parent = (line.parentId && entries.get(line.parentId)) || leaf;
      // A usage entry can hang beside the conversation without moving it.
      if (type === "usage") return void (id && parent && entries.set(id, parent));
      if (parent !== leaf) {
        leaf = parent;
        rewrite(REWOUND);
      }
      const isNote = NOTES.has(type);
      const said =
        line.message ?? (isNote ? messageSchema.parse({ content: line.summary ?? line.content }) : undefined);
      const message = said && readMessage(said, said.timestamp ?? atMs);
      leaf = { id, firstKeptEntryId, parent, isCompaction: type === "compaction", message };
      entries.set(id, leaf);
      if (leaf.isCompaction) thread.cut(historyAt(leaf));
      if (type === "context_edit") readEdit(line);
      if (!said && !BOOKKEEPING.has(type)) sink.passOver(unknownType(line.type));
    },
    finish: () => thread.cut(),
  };
}

const signature = z.union([
  z.object({ type: z.literal("session"), id: z.string(), cwd: z.string() }),
  z.object({ type: z.literal("message"), message: z.object({ role: z.string() }) }),
]);

export const pi: LogFormat = { name: "pi", recognizes: (line) => signature.safeParse(line).success, open };

const withMessages = z.object({ cwd: text, prompt: text, messages: z.array(z.unknown()) });
const ownMessage = z.union([
  z.object({ role: z.literal("toolResult") }),
  z.object({ role: z.literal("assistant"), stopReason: z.string(), usage: z.object({ input: z.number() }) }),
]);
const transcriptOf = (value: unknown) =>
  withMessages.safeParse(Array.isArray(value) ? { messages: value } : value).data;

/** pi's messages in one document, as programs that are built on it save them. They look like OpenAI's, and are not. */
export const piTranscript: LogFormat = {
  name: "pi",
  recognizes: (value) =>
    transcriptOf(value)?.messages.some((each) => ownMessage.safeParse(each).success) ?? false,
  open(sink) {
    const reader = open(sink);
    return {
      finish: reader.finish,
      read(value) {
        const { cwd, prompt, messages = [] } = transcriptOf(value) ?? {};
        sink.describe({ project: cwd });
        const lacksPrompt = prompt && messageSchema.safeParse(messages[0]).data?.role !== "user";
        for (const message of [...(lacksPrompt ? [{ role: "user", content: prompt }] : []), ...messages])
          reader.read({ type: "message", message });
      },
    };
  },
};
