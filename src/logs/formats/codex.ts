import { z } from "zod";
import type { Message, ToolDefinition } from "../../conversation/messages.ts";
import { asSent, toolsIn } from "./codex-items.ts";
import { anything, optional, text, timeMs, tokens } from "./fields.ts";
import { codexLimits } from "./limits.ts";
import { argumentsOf, checkedUsage, servedBy, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage, RequestFacts, ValueReader } from "./reader.ts";
import { watchSetting } from "./signs.ts";
import { createThread } from "./thread.ts";

const usageSchema = z.object({
  input_tokens: tokens,
  cached_input_tokens: tokens,
  cache_write_input_tokens: tokens,
  output_tokens: tokens,
});

const payloadSchema = z.object({
  type: text,
  id: text,
  forked_from_id: text,
  source: optional(z.object({ subagent: z.object({ thread_spawn: z.object({ parent_thread_id: text }) }) })),
  cwd: text,
  cli_version: text,
  model_provider: text,
  base_instructions: optional(z.object({ text })),
  effort: text,
  approval_policy: text,
  service_tier: text,
  thread_settings: optional(z.object({ service_tier: text })),
  git: optional(z.object({ branch: text })),
  response_id: text,
  usage: optional(usageSchema),
  turn_id: text,
  model: text,
  role: text,
  name: text,
  call_id: text,
  message: text,
  content: anything,
  arguments: anything,
  input: anything,
  action: anything,
  output: anything,
  tools: anything,
  rate_limits: anything,
  replacement_history: optional(z.array(z.unknown())),
  info: optional(
    z.object({ total_token_usage: optional(usageSchema), last_token_usage: optional(usageSchema) }),
  ),
});

const lineSchema = z.object({
  type: text,
  timestamp: timeMs,
  payload: optional(payloadSchema),
  metadata: optional(z.object({ fallback_token_limit_override: z.number().positive() })),
});

type Payload = z.infer<typeof payloadSchema> & { limitTokens?: number | undefined };
type Counts = z.infer<typeof usageSchema>;

const NO_COUNTS = usageSchema.parse({});
const LINE_TYPES = [
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
  "token_usage_record",
];
const UNSEEN_ITEMS = new Set(["reasoning", "compaction", "compaction_summary", "ghost_snapshot"]);
const UNSEEN_LINES = new Set(["event_msg", "world_state", "inter_agent_communication_metadata"]);
const TIERS: ReadonlyMap<string | undefined, RequestFacts["tier"]> = new Map([
  ["priority", "fast"],
  ["fast", "fast"],
  ["ultrafast", "ultrafast"],
  ["flex", "flex"],
]);
const CLIENT_CONTEXT =
  /^(<(environment_context|user_instructions|turn_aborted|skill|subagent_notification)>|# AGENTS\.md)/;

/** The time inside a version 7 UUID, which a fork's copy keeps. */
function mintedMs(id: string | undefined): number | undefined {
  return id && /^[\da-f]{8}-[\da-f]{4}-7/.test(id)
    ? Number.parseInt(id.slice(0, 13).replace("-", ""), 16)
    : undefined;
}

function difference(total: Counts, before: Counts): Counts {
  const since = (key: keyof Counts): number => Math.max(0, total[key] - before[key]);
  return {
    input_tokens: since("input_tokens"),
    cached_input_tokens: since("cached_input_tokens"),
    cache_write_input_tokens: since("cache_write_input_tokens"),
    output_tokens: since("output_tokens"),
  };
}

const isFromModel = ({ type = "", role }: Payload): boolean =>
  role === "assistant" || type === "reasoning" || type.endsWith("_call");

const usageOf = (counts: Counts): RecordedUsage | undefined =>
  checkedUsage({
    inputTokens: counts.input_tokens,
    cacheReadTokens: counts.cached_input_tokens,
    cacheWriteTokens: counts.cache_write_input_tokens,
    outputTokens: counts.output_tokens,
  });

const keyOf = (usage: RecordedUsage): string =>
  `${usage.inputTokens}:${usage.cacheReadTokens}:${usage.outputTokens}`;

/** One request, as a `token_count` event or a `token_usage_record` line tells it. Most are told by both. */
interface Report {
  readonly ids: string[];
  readonly usage: RecordedUsage;
  readonly atMs: number | undefined;
}

function open(sink: LogSink): ValueReader {
  const thread = createThread("", sink);
  /** A request's usage is logged after its reply, so the items from its first reply on wait here for it. */
  let waiting: { item: Payload; atMs: number | undefined }[] = [];
  let total = NO_COUNTS;
  let model: string | undefined;
  let effort: string | undefined;
  let tier: RequestFacts["tier"];
  const [watchEffort, watchMode] = [watchSetting("effort"), watchSetting("mode")];
  /** Newer clients log their tools, and then all else that opens each request, until the user speaks. */
  let preamble: { tools: ToolDefinition[]; messages: Message[] } | undefined;
  let session: Payload | undefined;
  /** This session and those that it was forked from. */
  const lineage = new Set<string>();
  let turn: string | undefined;
  /** A record waits for its count. It is entered without one when the log moves on. */
  let record: Report | undefined;
  let unpairedCount: Report | undefined;
  const unpairedRecords = new Map<string, Report>();

  function addItem(item: Payload, atMs?: number): void {
    const { type = "" } = item;
    if (type === "additional_tools" && thread.hasBegun()) thread.say("note", argumentsOf(item.tools), atMs);
    else if (type === "additional_tools") {
      preamble = { tools: toolsIn(item.tools), messages: [] };
      sink.preamble(preamble);
    } else if (type === "message" || type === "agent_message") {
      const said = textOf(item.content, sink);
      const isTask = item.role === "user" && !CLIENT_CONTEXT.test(said);
      if (isTask || item.role === "assistant" || type !== "message" || thread.hasBegun())
        preamble = undefined;
      if (item.role === "assistant") thread.reply(said);
      else if (preamble)
        preamble.messages.push({ role: item.role === "user" ? "user" : "system", content: said });
      else thread.say(isTask ? "task" : "note", said, atMs);
    } else if (type.endsWith("_call")) {
      const call = argumentsOf(item.arguments ?? item.input ?? item.action);
      thread.call(item.call_id, item.name ?? type.slice(0, -"_call".length), call);
    } else if (type.endsWith("_output"))
      thread.result(item.call_id, asSent(textOf(item.output ?? item.tools, sink), item.limitTokens), atMs);
    else if (!UNSEEN_ITEMS.has(type)) sink.passOver(unknownType(item.type));
  }

  function flush(): void {
    for (const { item, atMs } of waiting) addItem(item, atMs);
    waiting = [];
  }

  /** Whether the turn began before this session did, where their ids tell. */
  function isReplayed(): boolean | undefined {
    const [turnMs, sessionMs] = [mintedMs(turn), mintedMs(session?.id)];
    return turnMs === undefined || sessionMs === undefined ? undefined : turnMs < sessionMs;
  }

  function enter({ ids, usage, atMs }: Report, isConversation: boolean): void {
    const facts = {
      ids,
      model: servedBy(session?.model_provider, model),
      tier,
      effort,
      usage,
      originalMs: isReplayed() ? mintedMs(turn) : undefined,
    };
    if (isConversation) thread.request(facts, waiting[0]?.atMs ?? atMs);
    else sink.bill({ ...facts, atMs });
    flush();
  }

  function settleRecord(): void {
    if (!record) return;
    enter(record, waiting.length > 0);
    unpairedRecords.set(keyOf(record.usage), record);
    record = undefined;
  }

  function readRecord({ response_id: id, usage: counts }: Payload, atMs: number | undefined): void {
    const usage = counts && usageOf(counts);
    if (!usage) return;
    settleRecord();
    const ids = [`${id ?? atMs}:${keyOf(usage)}`];
    if (unpairedCount && keyOf(unpairedCount.usage) === keyOf(usage)) unpairedCount.ids.push(...ids);
    else record = { ids, usage, atMs };
    unpairedCount = undefined;
  }

  function readCounts(info: NonNullable<Payload["info"]>, atMs: number | undefined): void {
    const now = info.total_token_usage;
    if (now && now.input_tokens === total.input_tokens && now.output_tokens === total.output_tokens) return;
    // A fork opens with its parent's running total, which is a starting point and no request.
    const isInherited = lineage.size > 1 && total === NO_COUNTS;
    const usage = usageOf(
      info.last_token_usage ?? (isInherited ? NO_COUNTS : difference(now ?? total, total)),
    );
    total = now ?? total;
    if (!usage) return;
    // A count has no id, but a fork repeats its parent's running totals.
    const counts = [total.input_tokens, total.output_tokens, usage.inputTokens, now ? "" : atMs].join(":");
    const ids = (isReplayed() === false ? [session?.id] : [...lineage]).map((owner) => `${owner}:${counts}`);

    const key = keyOf(usage);
    const paired = record && keyOf(record.usage) === key ? record : undefined;
    if (!paired) settleRecord();
    record = undefined;
    unpairedRecords.get(key)?.ids.push(...ids);
    if (unpairedRecords.delete(key)) return;
    const report = { ids: [...ids, ...(paired?.ids ?? [])], usage, atMs };
    unpairedCount = paired ? undefined : report;
    enter(report, true);
  }

  function readCompaction(
    { message = "", replacement_history: kept }: Payload,
    atMs: number | undefined,
  ): void {
    settleRecord();
    flush();
    thread.cut();
    for (const item of kept ?? []) addItem(payloadSchema.safeParse(item).data ?? {});
    thread.say("note", kept ? "" : message, atMs);
  }

  return {
    read(value) {
      const { type, timestamp, payload, metadata } = lineSchema.safeParse(value).data ?? {};
      if (!payload)
        return sink.passOver(LINE_TYPES.includes(type ?? "") ? "unreadable line" : unknownType(type));
      for (const reading of codexLimits(payload.rate_limits, timestamp)) sink.limit(reading);
      if (type === "session_meta") {
        session ??= payload;
        const { id, cwd: project, cli_version: version, git } = session;
        sink.describe({ id, project, version, branch: git?.branch });
        const spawner = payload.source?.subagent.thread_spawn.parent_thread_id;
        for (const id of [payload.id, payload.forked_from_id, spawner]) if (id) lineage.add(id);
      } else if (type === "token_usage_record") readRecord(payload, timestamp);
      else if (type === "turn_context") {
        settleRecord();
        model = payload.model ?? model;
        turn = payload.turn_id;
        effort = payload.effort;
        if (payload.service_tier) tier = TIERS.get(payload.service_tier);
        watchEffort(payload.effort, thread);
        watchMode(payload.approval_policy, thread);
      } else if (payload.thread_settings) {
        settleRecord();
        tier = TIERS.get(payload.thread_settings.service_tier);
      } else if (type === "compacted") readCompaction(payload, timestamp);
      else if (type === "response_item") {
        // A reply that was broken off, or that a fork inherited, has no usage but stays in the history.
        if (payload.role === "user") {
          settleRecord();
          flush();
        }
        const item = Object.assign(payload, { limitTokens: metadata?.fallback_token_limit_override });
        if (waiting.length > 0 || isFromModel(item)) waiting.push({ item, atMs: timestamp });
        else addItem(item, timestamp);
      } else if (payload.type === "token_count" && payload.info) readCounts(payload.info, timestamp);
      else if (!UNSEEN_LINES.has(type ?? "")) sink.passOver(unknownType(type));
    },
    finish() {
      settleRecord();
      if (waiting.length > 0) sink.passOver("reply with no usage");
      flush();
      thread.cut();
      const content = session?.base_instructions?.text;
      if (content) sink.preamble({ messages: [{ role: "system", content }] });
    },
  };
}

const signature = z.object({ type: z.literal(LINE_TYPES), payload: z.object({}) });

export const codex: LogFormat = {
  name: "codex",
  recognizes: (line) => signature.safeParse(line).success,
  open,
};
