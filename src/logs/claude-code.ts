import { z } from "zod";
import { argumentsOf, checkedUsage, optional, text, textOf, timeMs, tokens, unknownType } from "./fields.ts";
import { createThread, type OpenRequest, type Thread } from "./thread.ts";
import type { LineFormat, LineReader, LogSink, RequestFacts } from "./types.ts";

const blockSchema = z.looseObject({ type: text, id: text, name: text, tool_use_id: text });

const messageSchema = z.object({
  id: text,
  model: text,
  content: z
    .union([z.string().transform((text) => [{ type: "text", text }]), z.array(z.unknown())])
    .pipe(z.array(blockSchema.catch({})))
    .catch([]),
  usage: optional(
    z.object({
      input_tokens: tokens,
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      output_tokens: tokens,
      cache_creation: optional(
        z.object({ ephemeral_5m_input_tokens: tokens, ephemeral_1h_input_tokens: tokens }),
      ),
    }),
  ),
});

const lineSchema = z.object({
  type: text,
  subtype: text,
  timestamp: timeMs,
  version: text,
  uuid: text,
  parentUuid: text,
  agentId: text,
  requestId: text,
  isSidechain: optional(z.boolean()),
  isMeta: optional(z.boolean()),
  isCompactSummary: optional(z.boolean()),
  message: optional(messageSchema),
  data: optional(z.object({ hookName: text })),
  attachment: optional(z.object({ type: text, hookName: text, prompt: z.unknown().optional() })),
});

type Line = z.infer<typeof lineSchema>;
type LoggedMessage = z.infer<typeof messageSchema>;

/** Lines that the client keeps for itself. */
const BOOKKEEPING = new Set(
  `system attachment progress summary file-history-snapshot queue-operation last-prompt mode permission-mode
   ai-title custom-title agent-name agent-color agent-setting tag pr-link worktree-state result`.split(/\s+/),
);

function factsOf({ id, model, usage }: LoggedMessage, requestId: string | undefined): RequestFacts {
  const hourWriteTokens = usage?.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const shortWriteTokens = usage?.cache_creation?.ephemeral_5m_input_tokens ?? 0;
  return {
    ids: [id ?? requestId ?? []].flat(),
    model,
    hourLong: hourWriteTokens + shortWriteTokens > 0 ? hourWriteTokens > 0 : undefined,
    usage:
      usage &&
      checkedUsage({
        // Anthropic's `input_tokens` leaves out what was cached.
        inputTokens: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
        cacheReadTokens: usage.cache_read_input_tokens,
        cacheWriteTokens: usage.cache_creation_input_tokens,
        outputTokens: usage.output_tokens,
        hourWriteTokens,
      }),
  };
}

function open(sink: LogSink): LineReader {
  const threads = new Map<string, Thread>();
  const sidechainOfLine = new Map<string | undefined, string>();
  const requests = new Map<string | undefined, OpenRequest>();
  const newest = new Map<Thread, OpenRequest>();
  let version: string | undefined;

  const threadSink: LogSink = {
    ...sink,
    stretch(stretch) {
      for (const { ids } of stretch.requests) requests.delete(ids[0]);
      sink.stretch(stretch);
    },
  };

  /** Older clients give a subagent no id; its lines are then tied together by their parents. */
  function threadOf({ isSidechain, agentId, uuid, parentUuid }: Line): Thread {
    const name = isSidechain ? (agentId ?? sidechainOfLine.get(parentUuid) ?? uuid ?? "subagent") : "";
    if (isSidechain && !agentId && uuid) sidechainOfLine.set(uuid, name);
    const thread = threads.get(name) ?? createThread(name, threadSink);
    threads.set(name, thread);
    return thread;
  }

  function readUser(line: Line, message: LoggedMessage, thread: Thread): void {
    for (const block of message.content) {
      if (block.type === "tool_result") {
        thread.result(block.tool_use_id, textOf(block.content, sink), line.timestamp);
        continue;
      }
      const said = textOf(block, sink);
      if (said.startsWith("<command-name>/exit<")) thread.resume();
      const fromClient =
        line.isMeta || line.isCompactSummary || /^<(system-reminder|local-command)/.test(said);
      thread.say(fromClient ? "note" : "task", said, line.timestamp);
    }
  }

  /** Each content block has a line of its own, with the usage so far. */
  function readAssistant(line: Line, message: LoggedMessage, thread: Thread): void {
    if (message.model === "<synthetic>") return;
    const facts = factsOf(message, line.requestId);
    const [id] = facts.ids;
    const known = id === undefined ? undefined : requests.get(id);
    if (known && facts.usage) Object.assign(known, facts);
    if (known && known !== newest.get(thread)) return;
    if (!known) {
      const request = thread.request(facts, line.timestamp);
      requests.set(id, request);
      newest.set(thread, request);
    }
    for (const block of message.content) {
      if (block.type === "text") thread.reply(textOf(block, sink));
      if (block.type === "tool_use") thread.call(block.id, block.name ?? "tool", argumentsOf(block.input));
    }
  }

  return {
    read(value) {
      const line = lineSchema.safeParse(value).data;
      if (!line) return sink.passOver("unreadable line");
      const thread = threadOf(line);
      const isUpgraded = version !== undefined && line.version !== undefined && line.version !== version;
      version = line.version ?? version;
      if (isUpgraded || (line.attachment ?? line.data)?.hookName === "SessionStart:resume") thread.resume();

      if (line.type === "user" || line.type === "assistant") {
        if (!line.message) return sink.passOver("unreadable line");
        (line.type === "user" ? readUser : readAssistant)(line, line.message, thread);
      } else if (line.subtype === "compact_boundary") thread.cut();
      else if (line.attachment?.type === "queued_command")
        thread.say("task", textOf(line.attachment.prompt, sink));
      else if (!BOOKKEEPING.has(line.type ?? "")) sink.passOver(unknownType(line.type));
    },
    finish() {
      for (const thread of threads.values()) thread.cut();
    },
  };
}

const signature = z.union([
  z.object({ type: z.literal(["user", "assistant"]), message: z.object({}) }),
  z.object({ type: z.string().refine((type) => BOOKKEEPING.has(type)), sessionId: z.string() }),
  z.object({ type: z.literal("summary"), leafUuid: z.string() }),
  z.object({ type: z.literal("file-history-snapshot") }),
]);

export const claudeCode: LineFormat = {
  name: "claude-code",
  recognizes: (line) => signature.safeParse(line).success,
  open,
};
