import { type Attachment, contentBlocks, type Line, type LoggedMessage, lineOf } from "./claude-line.ts";
import { createRequestLog, REQUEST_LINES } from "./claude-requests.ts";
import { callsBehind, createReconciler, reportCosts } from "./claude-usage.ts";
import { claudeLimit } from "./limits.ts";
import { argumentsOf, asList, asText, isBefore, isFields, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage, ValueReader } from "./reader.ts";
import { asInTools, SKILLS_KEEP_CACHE_FROM, serverChanges, serverOf, someOf, watchSetting } from "./signs.ts";
import { createThread, type OpenRequest, type Thread } from "./thread.ts";

/** Lines that the client keeps for itself. */
const BOOKKEEPING = new Set(
  `system attachment progress summary file-history-snapshot file-history-delta queue-operation last-prompt mode
   permission-mode ai-title custom-title agent-name agent-color agent-setting tag pr-link worktree-state result
   bridge-session attribution-snapshot content-replacement task-summary speculation-accept stream_event
   rate_limit_event tool_progress tool_use_summary auth_status prompt_suggestion cost-state api-request-route
   atis-latch tools-used call-started`.split(/\s+/),
);

const RESUME_HOOK = "SessionStart:resume";

/** An id from Anthropic's own servers. A gateway may give every reply the same one. */
const MINTED_ID = /^msg_\w{20,}$/;

const inputKey = (usage: RecordedUsage | undefined): string =>
  `${usage?.inputTokens}/${usage?.cacheReadTokens}/${usage?.cacheWriteTokens}`;

/** What tells a reply from others, as its first line has it. */
interface Marks extends Pick<Line, "requestId" | "uuid" | "timestamp"> {
  readonly id: string | undefined;
}

/** A reply whose later lines may still come. */
interface OpenReply {
  readonly request: OpenRequest;
  readonly first: Marks;
  calls: ReturnType<typeof callsBehind>;
  lastUuid: string | undefined;
}

function continues(
  { request, first, lastUuid }: OpenReply,
  line: Line,
  usage: RecordedUsage | undefined,
): boolean {
  if (first.requestId && line.requestId) return first.requestId === line.requestId;
  const follows = lastUuid !== undefined && line.parentUuid === lastUuid;
  return follows || !usage || !request.usage || inputKey(usage) === inputKey(request.usage);
}

function idsOf({ id, requestId, uuid, timestamp }: Marks, usage: RecordedUsage | undefined): string[] {
  const byRequest = requestId ? [`${id}:${requestId}`] : [];
  if (id === undefined) return byRequest;
  const marks = MINTED_ID.test(id) ? [""] : requestId ? [] : [uuid ?? timestamp, timestamp ?? uuid];
  return [...byRequest, ...marks.map((mark) => `${id}:${inputKey(usage)}:${mark}`)];
}

/** A running command reports its progress every second. Such lines are many, and are told before any checking. */
function isChatter(value: unknown): boolean {
  const { type, data } = (value ?? {}) as {
    type?: unknown;
    data?: { type?: unknown; hookName?: unknown } | null;
  };
  return type === "progress" && data?.type !== "agent_progress" && data?.hookName !== RESUME_HOOK;
}

function open(sink: LogSink): ValueReader {
  const threads = new Map<string, Thread>();
  const sidechainOfLine = new Map<string | undefined, string>();
  const replyById = new Map<string | undefined, OpenReply>();
  const replies = new Map<object, OpenReply>();
  const newest = new Map<Thread, OpenReply>();
  const reconciler = createReconciler(sink);
  const requestLog = createRequestLog(sink);
  const [watchVersion, watchMode] = [watchSetting("version"), watchSetting("mode")];
  /** The skill or custom command that is in force until the user next speaks. */
  const skills = new Map<Thread, string>();
  let version: string | undefined;
  let sideModel: string | undefined;

  const threadSink: LogSink = {
    ...sink,
    conversation(conversation) {
      for (const request of conversation.requests) {
        const reply = replies.get(request) as OpenReply;
        replies.delete(request);
        const id = reply.first.id ?? reply.first.requestId;
        if (replyById.get(id) === reply) replyById.delete(id);
        for (const [index, { usage, ...call }] of reply.calls.slice(1).entries()) {
          const ids = request.ids.map((each) => `${each}:${index}`);
          if (usage)
            sink.bill({
              ...call,
              usage,
              ids,
              atMs: request.atMs,
              branch: request.branch,
              effort: request.effort,
            });
        }
      }
      sink.conversation(conversation);
    },
  };

  /** Older clients give a subagent no id; its lines are then tied together by their parents. */
  function threadOf({ isSidechain, agentId, uuid, parentUuid, parent_tool_use_id: caller }: Line): Thread {
    const name = isSidechain
      ? (agentId ?? sidechainOfLine.get(parentUuid) ?? uuid ?? "subagent")
      : (caller ?? "");
    if (isSidechain && !agentId && uuid) sidechainOfLine.set(uuid, name);
    const thread = threads.get(name) ?? createThread(name, threadSink);
    threads.set(name, thread);
    return thread;
  }

  const noticeSkill = (text: string, thread: Thread): void =>
    thread.notice({ kind: isBefore(version, SKILLS_KEEP_CACHE_FROM) ? "skill" : "other", text });

  function startSkill(name: string, thread: Thread): void {
    skills.set(thread, someOf([name]));
    noticeSkill(`skill ${skills.get(thread)} started`, thread);
  }

  function readPrompt(said: string, thread: Thread): void {
    const [command, ended] = [/^<command-message>([^<]*)/.exec(said)?.[1], skills.get(thread)];
    if (command !== undefined) startSkill(command, thread);
    else if (skills.delete(thread)) noticeSkill(`skill ${ended} ended`, thread);
  }

  function readUser(line: Line, message: LoggedMessage, thread: Thread): void {
    if (!sink.wantsText) return;
    for (const block of contentBlocks(message)) {
      if (block.type === "tool_result") {
        thread.result(block.tool_use_id, textOf(block.content, sink), line.timestamp);
        const loaded = asList(block.content, (part) => (isFields(part) ? asText(part.tool_name) : undefined));
        if (loaded.length > 0) thread.notice({ kind: "tool loaded", text: `tool ${someOf(loaded)} loaded` });
        continue;
      }
      const said = block.text ?? textOf(block, sink);
      if (said.startsWith("<command-name>/exit<")) thread.resume();
      const fromClient =
        line.isMeta || line.isCompactSummary || /^<(system-reminder|local-command)/.test(said);
      if (!fromClient) readPrompt(said, thread);
      thread.say(fromClient ? "note" : "task", said, line.timestamp);
    }
  }

  /** Each content block has a line of its own, with the usage so far. */
  function readAssistant(line: Line, message: LoggedMessage, thread: Thread): void {
    if (message.model === "<synthetic>") return;
    const calls = callsBehind(message.usage, message.model);
    const [own] = calls;
    const id = message.id ?? line.requestId;
    let reply = id === undefined ? undefined : replyById.get(id);
    if (!reply || !continues(reply, line, own.usage)) {
      const first = { id: message.id, requestId: line.requestId, uuid: line.uuid, timestamp: line.timestamp };
      for (const sign of requestLog.settle(thread.name)) thread.notice(sign);
      const effort = line.effort ?? requestLog.effortOf(thread.name);
      const facts = Object.assign({ ids: idsOf(first, own.usage), branch: line.gitBranch, effort }, own);
      const request = thread.request(facts, line.timestamp);
      reply = { request, first, calls, lastUuid: undefined };
      replies.set(request, reply);
      replyById.set(id, reply);
      newest.set(thread, reply);
    } else if (own.usage) {
      if (line.session_id) for (const call of reply.calls) reconciler.add(call, -1);
      reply.calls = calls;
      Object.assign(reply.request, own, { ids: idsOf(reply.first, own.usage) });
    }
    if (line.session_id) for (const call of calls) reconciler.add(call, 1);
    reply.lastUuid = line.uuid;
    if (message.missReason) reply.request.missReason = message.missReason;
    if (reply !== newest.get(thread)) return;
    // Totals need the reply too, to tell an output count that is too low.
    for (const block of contentBlocks(message)) {
      if (block.type === "text") thread.reply(block.text ?? "");
      if (block.type === "tool_use") thread.call(block.id, block.name ?? "tool", argumentsOf(block.input));
      if (block.name === "Skill" && isFields(block.input))
        startSkill(asText(block.input.skill) ?? "", thread);
    }
  }

  /** A call outside the conversation, such as the one that writes a compaction's summary. */
  function readSideCall(
    { uuid, timestamp: atMs, gitBranch: branch }: Line,
    { sentModel, cameUsage }: Attachment,
  ): void {
    sideModel = sentModel ?? sideModel;
    for (const [index, { usage, ...call }] of callsBehind(cameUsage, sideModel).entries())
      if (usage) sink.bill({ ...call, usage, ids: uuid ? [`${uuid}:${index}`] : [], atMs, branch });
  }

  function readAttachment(line: Line, attachment: Attachment, thread: Thread): void {
    const { type, prompt, hookName, addedNames, addedBlocks, removedNames } = attachment;
    if (type === "model_call") readSideCall(line, attachment);
    if (type === "queued_command") thread.say("task", textOf(prompt, sink));
    // Those before the first request are part of the fixed prefix.
    else if (thread.hasBegun()) for (const text of line.rendered) thread.say("note", text);
    if (hookName) thread.notice({ kind: "other", text: `hook ${someOf([hookName])} ran` });
    const servers = (names: readonly string[]): readonly string[] =>
      type === "mcp_instructions_delta" ? names : names.flatMap((name) => serverOf(name) ?? []);
    for (const sign of serverChanges(servers(addedNames), servers(removedNames))) thread.notice(sign);
    if (type === "deferred_tools_delta") for (const name of addedNames) sink.offer(name, name);
    if (type !== "mcp_instructions_delta") return;
    for (const [index, server] of addedNames.entries())
      sink.offer(`mcp__${asInTools(server)}__`, addedBlocks[index] ?? "");
  }

  function readLine(line: Line): void {
    const { type, message, data, attachment } = line;
    const thread = threadOf(line);
    version = line.version ?? version;
    const isUpgraded = watchVersion(line.version, thread);
    if (!line.isSidechain) watchMode(line.permissionMode, thread);
    if (line.modelUsage && !line.hasUnknownModelCost) reportCosts(line.modelUsage, sink);
    if (isUpgraded || (attachment ?? data)?.hookName === RESUME_HOOK) thread.resume();

    if (type === "user" || type === "assistant") {
      if (message) (type === "user" ? readUser : readAssistant)(line, message, thread);
      else sink.passOver("unreadable line");
    } else if (data?.type === "agent_progress") {
      const inner = lineOf(data.message);
      if (inner?.message) readLine({ ...inner, isSidechain: true, agentId: data.agentId ?? "subagent" });
    } else if (line.subtype === "compact_boundary") thread.cut();
    else if (attachment) readAttachment(line, attachment, thread);
    else if (type === "result" && line.modelUsage)
      reconciler.reconcile(line.modelUsage, line.session_id, line.timestamp);
    else if (line.subtype === "init") for (const name of line.tools) sink.offer(name, "");
    else if (!BOOKKEEPING.has(type ?? "")) sink.passOver(unknownType(type));
  }

  return {
    read(value) {
      if (isChatter(value)) return;
      if (isFields(value) && REQUEST_LINES.has(value.type))
        return sink.wantsText || value.type === "api-request" ? requestLog.read(value) : undefined;
      const line = lineOf(value);
      if (!line) return sink.passOver("unreadable line");
      const limit = isFields(value) && claudeLimit(value);
      if (limit) sink.limit(limit);
      const { cwd: project, gitBranch: branch } = line;
      sink.describe({ id: line.sessionId ?? line.session_id, project, version: line.version, branch });
      readLine(line);
    },
    finish() {
      for (const thread of threads.values()) thread.cut();
    },
  };
}

function recognizes(line: unknown): boolean {
  if (!isFields(line)) return false;
  const { type } = line;
  if (type === "user" || type === "assistant") return isFields(line.message);
  const id = asText(line.sessionId) ?? asText(line.session_id) ?? asText(type === "summary" && line.leafUuid);
  return type === "file-history-snapshot" || (BOOKKEEPING.has(asText(type) ?? "") && id !== undefined);
}

const [COPY_START, COPY_END] = [Buffer.from(',"toolUseResult":'), Buffer.from(',"sourceToolAssistantUUID":')];
const LONGEST_ENDING = 1000;

/** A third of a log is the client's own second copy of each tool's result. */
function withoutResultCopy(line: Buffer): string | undefined {
  const end = line.indexOf(COPY_END, -Math.min(line.length, LONGEST_ENDING));
  const start = end > 0 ? line.indexOf(COPY_START) : -1;
  return start > 0 && start < end ? line.toString("utf8", 0, start) + line.toString("utf8", end) : undefined;
}

export const claudeCode: LogFormat = {
  name: "claude-code",
  recognizes,
  // The last is of `api-request`, for its effort. Endings of one length are the fastest to find.
  bearsUsage: /[uU]sage"|_call"|quest"/,
  shorten: withoutResultCopy,
  open,
};
