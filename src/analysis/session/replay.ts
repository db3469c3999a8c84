import { openHeldLines } from "../../conversation/held-lines.ts";
import { createPart, textOfPart, tokensOf } from "../../logs/parts.ts";
import type { Conversation, Need, Part, Request } from "../../logs/session.ts";
import type { Prompt, Rates } from "./bill.ts";

/** What a history part made of the turns, of which it was shown the newest last. */
export interface Trimmed {
  /** How many leading turns it left alone, and those that now follow them. */
  readonly untouched: number;
  readonly turns: readonly (readonly Part[])[];
  /** The input of each helper call. */
  readonly helperInputs: readonly number[];
  readonly keptConversation: boolean;
}

export type Trim = (newest: readonly Part[], request: Request, index: number) => Trimmed | Promise<Trimmed>;

/** What a client's compaction keeps, and what the agent then reads again. */
export interface Compaction {
  readonly summaryTokens: number;
  /** Kept beside the summary: so many tokens, such as recent files, and the newest tasks up to a share of the history. */
  readonly carriedTokens: number;
  readonly keptShare: number;
  /** Calls under another system prompt, which find nothing cached. With none, the conversation itself asks for the summary. */
  readonly ownCalls: number;
  /** Above the usual, over the requests that follow. Re-reads that edits show come on top. */
  readonly regrowthTokens: number;
  readonly extraRequests: number;
}

/** A way to manage a conversation: a client's setting, a filter or a history part. With no member, it changes nothing. */
export interface Policy {
  /** What is sent of a tool's result. */
  limit?(result: Part, conversation: Conversation): Part;
  /** Whether the client writes a summary before this request, and starts again from it. */
  compacts?(inputTokens: number, isBackFromPause: boolean): boolean;
  readonly compaction?: Compaction;
  openHistory?(conversation: Conversation, context: Context): Trim;
}

export interface Context {
  /** A policy may know how the cache is priced. It is never told what the cache did. */
  readonly rates: Rates;
  readonly summaryTokens: number;
}

/** What would have been sent, and what was lost by it in the counted requests. */
export interface Replay {
  readonly prompts: readonly Prompt[];
  /** False where they are the logged ones. */
  readonly isChanged: boolean;
  readonly compactions: number;
  readonly blindEdits: number;
  readonly keepsConversation: boolean;
  readonly invalidatesThinking: boolean;
}

/** With less history than this, a summary would hardly shorten it. */
const LEAST_HISTORY_TOKENS = 30_000;
/** The requests after a compaction over which its regrowth and extra requests are spread. */
const RECOVERY_REQUESTS = 10;
/** A call to a tool that reads, with its arguments. */
export const READ_CALL_TOKENS = 60;

/** On these, a change to an earlier tool result invalidates the signed thinking after it. */
function bindsThinking(model = ""): boolean {
  const [, family, major, minor = 0] = /claude-([a-z]+)-(\d)(?:[-.](\d{1,2}))?(?!\d)/.exec(model) ?? [];
  return 100 * Number(major) + Number(minor) >= (family === "fable" || family === "mythos" ? 501 : 505);
}

export const linesOf = ({ marks }: Part): number[] => marks.map(({ line }) => line);

/** The edits that lack a line, and the parts that they would read again. Each of those may hold others' lines too. */
export function findRereads(
  { edits }: Request,
  lacks: (line: number) => boolean,
): { blindEdits: number; sources: Part[] } {
  const lost = edits
    .map((needs) => needs.filter(({ line }) => lacks(line)))
    .filter(({ length }) => length > 0);
  const sources: Part[] = [];
  const isFetched = ({ line }: Need): boolean =>
    sources.some(({ marks }) => marks.some((mark) => mark.line === line));
  for (const need of lost.flat()) if (!isFetched(need)) sources.push(need.source);
  return { blindEdits: lost.length, sources };
}

function readAgain(source: Part): Part[] {
  const { tool = "read", characters, localTokens, marks } = source;
  const entry =
    source.entry && ({ kind: "tool", name: tool, call: "again", result: textOfPart(source) } as const);
  return [
    createPart("call", READ_CALL_TOKENS, { tool, entry, localTokens: 2 }),
    createPart("result", source.tokens, { tool, entry, characters, localTokens, marks }),
  ];
}

const isBackFromPause = (request: Request, { isSubagent }: Conversation, rates: Rates): boolean =>
  request.startsTask &&
  !isSubagent &&
  request.idleSeconds >= (rates(request).terms.rules?.lifetimeSeconds ?? Number.POSITIVE_INFINITY);

/** False for a conversation that the policy is sure to leave as it is. */
export function mayChange(
  conversation: Conversation,
  { limit, compacts, openHistory }: Policy,
  rates: Rates,
): boolean {
  const isChanged = (request: Request): boolean =>
    compacts?.(request.inputTokens, isBackFromPause(request, conversation, rates)) ||
    (!!limit && request.answer.some((part) => part.role === "result" && limit(part, conversation) !== part));
  const { requests } = conversation;
  return requests.some(({ isCounted }) => isCounted) && (!!openHistory || requests.some(isChanged));
}

/** The coming request as parts, kept up to date at the cost of what changes. */
function openPrompt() {
  const parts: Part[] = [];
  const held = openHeldLines<number>();
  /** How many of the parts are in `held`, and how many the previous call had too. */
  let [tallied, kept, tokens] = [0, 0, 0];
  function tally(part: Part, change: typeof held.add): void {
    if (part.marks.length > 0) change(linesOf(part));
  }
  return {
    parts,
    tokens: (): number => tokens,
    push(part: Part): void {
      parts.push(part);
      tokens += part.tokens;
    },
    shorten(length: number): void {
      while (tallied > length) tally(parts[--tallied] as Part, held.remove);
      while (parts.length > length) tokens -= (parts.pop() as Part).tokens;
      kept = Math.min(kept, length);
    },
    lacks(line: number): boolean {
      while (tallied < parts.length) tally(parts[tallied++] as Part, held.add);
      return held.lacks(line);
    },
    send(request: Request, purpose: Prompt["purpose"], outputTokens: number, changesPast = false): Prompt {
      const prompt = {
        request,
        purpose,
        kept,
        added: parts.slice(kept),
        inputTokens: tokens,
        outputTokens,
        changesPast,
      };
      kept = parts.length;
      return prompt;
    },
  };
}

/** Sends a conversation again under a policy, with the same replies. With `rereads`, an edit first reads what it lacks. */
export async function replay(
  conversation: Conversation,
  policy: Policy,
  context: Context,
  rereads = false,
): Promise<Replay> {
  const { requests, prefix } = conversation;
  const { rates, summaryTokens } = context;
  const trim = policy.openHistory?.(conversation, context);
  const prompt = openPrompt();
  const prompts: Prompt[] = [];
  const losses = { compactions: 0, blindEdits: 0, keepsConversation: true, invalidatesThinking: false };
  const turns: (readonly Part[])[] = [];
  /** How many parts come before each turn, and before the opening. */
  const starts: number[] = [];
  const revisions = new Map<string, Part>();
  /** The parts of the coming turn that the last request already held. */
  let sent: readonly Part[] = [];
  let isChanged = false;
  /** Since the latest compaction: the requests to come, and what the agent is yet to read again. */
  const recovery = { requestsLeft: 0, tokensEach: 0, owedRequests: 0 };

  /** Lays the turns out again from the one at `from`, or with -1 from the prefix. */
  function layOut({ opening }: Request, from: number): void {
    prompt.shorten(starts[from] ?? 0);
    for (let at = from; at <= turns.length; at++) {
      if (at >= 0) starts[at] = prompt.parts.length;
      for (const part of at < 0 ? prefix : (turns[at] ?? opening))
        prompt.push((revisions.size > 0 && revisions.get(part.content)) || part);
    }
    sent = opening;
  }

  function callHelper(request: Request, inputTokens: number): void {
    prompts.push({
      request,
      purpose: "helper",
      kept: 0,
      added: [],
      inputTokens,
      outputTokens: summaryTokens,
      changesPast: false,
    });
  }

  /** Gives how many of the turns stay as they were. */
  function adopt(
    { untouched, turns: changed, helperInputs, keptConversation }: Trimmed,
    request: Request,
  ): number {
    const changesEarlier = untouched < turns.length - 1;
    turns.length = untouched;
    for (const turn of changed) turns.push(turn);
    for (const inputTokens of helperInputs) callHelper(request, inputTokens);
    if (!request.isCounted) return untouched;
    losses.keepsConversation &&= keptConversation;
    losses.invalidatesThinking ||=
      changesEarlier &&
      bindsThinking(request.model) &&
      changed.some((parts) => parts.some(({ role }) => role !== "note"));
    return untouched;
  }

  /** Gives the first turn that holds a part which the log shows to have shrunk. */
  function revise({ revised }: Request): number {
    if (revised.length === 0) return turns.length;
    for (const part of revised) revisions.set(part.content, part);
    const names = new Set(revised.map(({ content }) => content));
    const first = turns.findIndex((parts) => parts.some(({ content }) => names.has(content)));
    return first < 0 ? turns.length : first;
  }

  /** The first of the newest turns that open with a task, and fit in so many tokens. */
  function firstKept(roomTokens: number): number {
    let first = turns.length;
    for (let at = turns.length - 1, left = roomTokens; at > 0; at--) {
      const turn = turns[at] as readonly Part[];
      left -= tokensOf(turn);
      if (left < 0) break;
      if (turn.some(({ role }) => role === "task")) first = at;
    }
    return first;
  }

  /** Sends the request by way of a summary. False where there is too little to summarize. */
  function compact(
    request: Request,
    { carriedTokens, keptShare, ownCalls, regrowthTokens }: Compaction,
  ): boolean {
    const [restartTokens, fullTokens] = [summaryTokens + carriedTokens, prompt.tokens()];
    const historyTokens = fullTokens - tokensOf(prefix) - tokensOf(request.opening);
    if (historyTokens <= Math.max(LEAST_HISTORY_TOKENS, 2 * restartTokens)) return false;
    if (ownCalls === 0) prompts.push(prompt.send(request, "logged", 0));
    turns.splice(0, firstKept(keptShare * historyTokens), [createPart("note", restartTokens)]);
    layOut(request, 0);
    const savedTokens = fullTokens - prompt.tokens();
    // Each later call also holds the summary so far.
    for (let call = 0; call < ownCalls; call++)
      callHelper(request, savedTokens + restartTokens + call * summaryTokens);
    prompts.push(
      ownCalls === 0
        ? prompt.send(request, "compaction", summaryTokens)
        : prompt.send(request, "logged", 0, true),
    );
    losses.compactions += Number(request.isCounted);
    recovery.requestsLeft = RECOVERY_REQUESTS;
    recovery.tokensEach = Math.round(Math.min(regrowthTokens, savedTokens) / RECOVERY_REQUESTS);
    return true;
  }

  function append(parts: readonly Part[]): void {
    for (const part of parts) prompt.push(part);
    sent = [...sent, ...parts];
  }

  function recover(request: Request, { extraRequests }: Compaction): void {
    recovery.requestsLeft--;
    append([createPart("unlogged", recovery.tokensEach)]);
    recovery.owedRequests += extraRequests / RECOVERY_REQUESTS;
    if (recovery.owedRequests < 0.5) return;
    recovery.owedRequests--;
    prompts.push(prompt.send(request, "reread", READ_CALL_TOKENS));
  }

  function checkEdits(request: Request): void {
    const { blindEdits, sources } = findRereads(request, prompt.lacks);
    if (request.isCounted) losses.blindEdits += blindEdits;
    if (!rereads || blindEdits === 0) return;
    append(sources.flatMap(readAgain));
    prompts.push(prompt.send(request, "reread", READ_CALL_TOKENS * sources.length));
  }

  const limited = (part: Part): Part =>
    (part.role === "result" && policy.limit?.(part, conversation)) || part;

  for (let index = 0; index < requests.length; index++) {
    const request = requests[index] as Request;
    const before = turns.length;
    let untouched = before;
    if (index > 0) {
      const whole = sent.concat((requests[index - 1] as Request).answer);
      const newest = policy.limit ? whole.map(limited) : whole;
      turns.push(newest);
      const trimmed = trim?.(newest, request, index);
      // Awaiting what is already there would cost more than most parts' work.
      if (trimmed)
        untouched = Math.min(before, adopt(trimmed instanceof Promise ? await trimmed : trimmed, request));
      isChanged ||= turns[before] !== whole && whole.some((part, at) => turns[before]?.[at] !== part);
    }
    const changesPast = untouched < before || sent.some((part, at) => turns[before]?.[at] !== part);
    const from = Math.min(untouched, revise(request));
    layOut(request, index === 0 || request.isRewritten ? -1 : from);
    const { compaction } = policy;
    const isDue =
      compaction && policy.compacts?.(prompt.tokens(), isBackFromPause(request, conversation, rates));
    if (!isDue || !compact(request, compaction)) prompts.push(prompt.send(request, "logged", 0, changesPast));
    if (compaction && recovery.requestsLeft > 0) recover(request, compaction);
    isChanged ||= changesPast || prompts.length > index + 1 || turns.length !== index;
    if (isChanged && request.edits.length > 0) checkEdits(request);
  }
  return { prompts, isChanged, ...losses };
}
