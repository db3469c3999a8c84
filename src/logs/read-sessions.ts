import { itemiseTexts } from "../conversation/itemise.ts";
import { sum } from "../core/sum.ts";
import { type Claim, countOnce, type Share } from "./count-once.ts";
import { estimateTokens } from "./estimate-tokens.ts";
import type { LogGroup, Skipped } from "./find-logs.ts";
import { bareName } from "./formats/claude-usage.ts";
import { addCosts } from "./formats/plain-fields.ts";
import type { LoggedConversation, RecordedCost } from "./formats/reader.ts";
import { type Detail, measure } from "./measure.ts";
import { quotedLines } from "./quoted-lines.ts";
import { type LogReading, type ReadLog, readLog } from "./read-log.ts";
import type {
  Billed,
  Conversation,
  HeldLimit,
  Request,
  Session,
  SessionFacts,
  SideCall,
  Sizes,
} from "./session.ts";

type Open<T> = { -readonly [Key in keyof T]: T[Key] };

export interface Reading extends Pick<LogReading, "onBytes"> {
  readonly detail: Detail;
  readonly sinceMs: number;
  /** How each claim counts among all the logs. Without it, these files are taken to be the only ones. */
  readonly shares?: readonly Share[] | undefined;
}

export interface ReadSessions<S = Session> {
  readonly sessions: readonly S[];
  readonly skipped: readonly Skipped[];
  /** False where the system kept a file from being read, so that another try may give more. */
  readonly isFinal: boolean;
  /** One for each billed request, and how the sessions count it. */
  readonly claims: readonly Claim[];
  readonly shares: readonly Share[];
}

interface OpenSession extends Open<Session> {
  facts: Open<SessionFacts>;
  conversations: Conversation[];
  sideCalls: SideCall[];
}

/** What a thread's requests leave unsaid stays as it was. */
interface Clock {
  model?: string | undefined;
  hourLong?: boolean | undefined;
  branch?: string | undefined;
  lastMs?: number | undefined;
  atSeconds: number;
  depth: number;
  latest?: Conversation;
}

function timed(
  { requests }: LoggedConversation,
  sizes: readonly Sizes[],
  clock: Clock,
  client: string,
  fileMs: number,
): Request[] {
  // A request that writes nothing does not show its lifetime, and one with no response does not show its model.
  clock.hourLong ??= requests.find((request) => request.hourLong !== undefined)?.hourLong;
  clock.model ??= requests.find((request) => request.model !== undefined)?.model;
  return requests.map((logged, at) => {
    const {
      inputTokens,
      opening,
      answer,
      startsTask,
      replyTokens,
      revised,
      isRewritten,
      edits,
      unseenEdits,
    } = sizes[at] as Sizes;
    const lastMs = clock.lastMs === undefined ? undefined : (logged.warmedMs ?? clock.lastMs);
    const modelChanged = logged.model !== undefined && logged.model !== clock.model;
    const idleSeconds = lastMs === undefined ? 0 : Math.max(0, (logged.atMs ?? lastMs) - lastMs) / 1000;
    clock.model = logged.model ?? clock.model;
    clock.hourLong = logged.hourLong ?? clock.hourLong;
    clock.branch = logged.branch ?? clock.branch;
    clock.lastMs = logged.atMs ?? lastMs;
    clock.atSeconds += idleSeconds;
    const sentMs = logged.originalMs ?? clock.lastMs;
    // Field by field, as spreading objects of several shapes is many times slower.
    return {
      client,
      model: clock.model,
      sentMs,
      atMs: sentMs ?? fileMs,
      hourLong: clock.hourLong ?? false,
      tier: logged.tier,
      isUsOnly: logged.isUsOnly,
      effort: logged.effort,
      modelCost: undefined,
      usage: logged.usage,
      branch: clock.branch,
      isCounted: false,
      depth: ++clock.depth,
      number: 0,
      atSeconds: clock.atSeconds,
      idleSeconds,
      modelChanged,
      resumed: logged.resumed,
      signs: logged.signs,
      missReason: logged.missReason,
      callIndex: logged.callIndex,
      inputTokens,
      opening,
      answer,
      startsTask,
      replyTokens,
      revised,
      isRewritten,
      edits,
      unseenEdits,
    };
  });
}

/** A total may not say how many of its writes were for an hour, so the requests' own share is taken. */
function attachCost(cost: RecordedCost, own: readonly Open<Billed>[]): void {
  const writes = sum(own, ({ usage }) => usage?.cacheWriteTokens ?? 0);
  const hourShare = sum(own, ({ usage }) => usage?.hourWriteTokens ?? 0) / (writes || 1);
  const usage = { ...cost.usage, hourWriteTokens: cost.usage.cacheWriteTokens * hourShare };
  const modelCost = { ...cost, usage };
  for (const billed of own) billed.modelCost = modelCost;
}

/** Codex logs its limits with every request, and they seldom move. */
function heldLimits({ limits }: ReadLog, fileMs: number): HeldLimit[] {
  const held = new Map<string, HeldLimit>();
  for (const { atMs = fileMs, ...reading } of limits) {
    const key = Object.values(reading).join() + (reading.resetsMs === undefined ? atMs : "");
    const same = held.get(key);
    if (same) same.lastMs = atMs;
    else held.set(key, { ...reading, firstMs: atMs, lastMs: atMs });
  }
  return [...held.values()];
}

function numberRequests({ conversations }: Session): void {
  for (const { earlier, requests } of conversations) {
    let number = earlier?.number ?? 0;
    for (const request of requests as Open<Request>[]) request.number = request.isCounted ? ++number : number;
  }
}

/** The sessions of one log and its subagents' files: one, but for a run's journal. */
export async function readSessions({ source, files }: LogGroup, reading: Reading): Promise<ReadSessions> {
  const byLabel = new Map<string | undefined, OpenSession>();
  const claims: Claim[] = [];
  const costs = new Map<string, RecordedCost>();
  const claimants: { billed: Open<Billed>; facts: Open<SessionFacts> }[] = [];

  function sessionFor({ format: client }: ReadLog, label?: string): OpenSession {
    const facts = { source, client, label, id: undefined, project: undefined, passedOver: {}, limits: [] };
    const empty = { conversations: [], sideCalls: [], offered: {}, preamble: [], run: undefined };
    const session = byLabel.get(label) ?? { facts: { ...facts, copies: 0, tooEarly: 0 }, ...empty };
    byLabel.set(label, session);
    return session;
  }

  function claim(billed: Billed, ids: readonly string[], { facts }: OpenSession): void {
    claims.push([billed.atMs, billed.usage?.outputTokens ?? 0, ...ids]);
    claimants.push({ billed, facts });
  }

  async function add(log: ReadLog, path: string, fileMs: number): Promise<void> {
    const clocks = new Map<string, Clock>();
    for (const logged of log.conversations) {
      const { thread, run } = logged;
      const session = sessionFor(log, run?.label);
      const key = `${run?.label}\n${thread}`;
      const clock = clocks.get(key) ?? { atSeconds: 0, depth: 0 };
      clocks.set(key, clock);
      const { sizes, ...measured } = await measure(logged, clock.latest, reading.detail);
      const requests = timed(logged, sizes, clock, log.format, fileMs);
      const isSubagent = thread !== "" || path !== source;
      clock.latest = {
        path,
        thread,
        isSubagent,
        requests,
        earlier: clock.latest?.requests.at(-1),
        ...measured,
      };
      session.run = run;
      session.conversations.push(clock.latest);
      // A reply with no usage, among others that have it, was never billed.
      const hasUsage = requests.some(({ usage }) => usage);
      for (const [index, request] of requests.entries())
        if (request.usage || !hasUsage) claim(request, logged.requests[index]?.ids ?? [], session);
    }

    const [first = sessionFor(log)] = byLabel.values();
    for (const { ids, originalMs, hourLong = false, calls = [], ...bill } of log.sideBills) {
      const sentMs = originalMs ?? bill.atMs;
      const call = {
        ...bill,
        client: log.format,
        sentMs,
        atMs: sentMs ?? fileMs,
        hourLong,
        isCounted: false,
        editCount: calls.filter(quotedLines).length,
      };
      first.sideCalls.push(call);
      claim(call, ids, first);
    }
    const offered = [...log.offered].map(([name, text]) => [name, estimateTokens(text)]);
    first.offered = { ...first.offered, ...Object.fromEntries(offered) };
    if (path === source && log.preamble && reading.detail !== "usage")
      first.preamble = itemiseTexts(log.preamble, estimateTokens, log.project ? { folder: log.project } : {});
    for (const [model, cost] of log.costs) {
      const earlier = costs.get(model);
      costs.set(model, earlier ? addCosts(earlier, cost) : cost);
    }
    first.facts.limits = [...first.facts.limits, ...heldLimits(log, fileMs)];
    const { passedOver } = first.facts;
    const sums = [...log.passedOver].map(([reason, count]) => [reason, count + (passedOver[reason] ?? 0)]);
    first.facts.passedOver = { ...passedOver, ...Object.fromEntries(sums) };
    const { id, project, version, branch } = log;
    for (const { facts } of byLabel.values())
      if (path === source || facts.id === undefined) Object.assign(facts, { id, project, version, branch });
  }

  const skipped: Skipped[] = [];
  let isFinal = true;
  for (const { path, modifiedMs } of files) {
    const log = await readLog(path, { wantsText: reading.detail !== "usage", onBytes: reading.onBytes });
    isFinal &&= !("mayPass" in log);
    if ("skipped" in log) skipped.push({ source: path, reason: log.skipped });
    else await add(log, path, modifiedMs);
  }

  const all = claimants.map(({ billed }) => billed);
  for (const [model, cost] of costs)
    attachCost(
      cost,
      all.filter((billed) => billed.model !== undefined && bareName(billed.model) === model),
    );

  // A log that is being written may have grown since its shares were found.
  const own = countOnce([claims], reading.sinceMs)[0] ?? [];
  const shares = own.map((share, index) => reading.shares?.[index] ?? share);
  for (const [index, { billed, facts }] of claimants.entries()) {
    const share = shares[index] as Share;
    if (typeof share === "string") facts[share === "copy" ? "copies" : "tooEarly"]++;
    else if (billed.usage && share > billed.usage.outputTokens)
      billed.usage = { ...billed.usage, outputTokens: share };
    billed.isCounted = typeof share === "number";
  }
  for (const session of byLabel.values()) numberRequests(session);
  return { sessions: [...byLabel.values()], skipped, isFinal, claims, shares };
}
