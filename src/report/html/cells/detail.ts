import type { ArmTrial, Charge } from "../../../accounting/results/arm-trial.ts";
import { explainFailure } from "../../../accounting/results/failures.ts";
import type { Results } from "../../../accounting/results/types.ts";
import { messagesOf } from "../../../conversation/exchange.ts";
import { textOf, toolsAsMessages } from "../../../conversation/messages.ts";
import { asMessage } from "../../../conversation/reply.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import type { Call, Grade, ToolResult } from "../../../journal/events.ts";
import type { Attempt } from "../../../journal/record.ts";
import { shown } from "../markup.ts";
import type { Cell } from "./cells.ts";
import type { FindPrefixEnd } from "./prefix.ts";

// viewer.js reads these shapes. A number that stands for a text is its place in the page's store.

interface CallDetail {
  readonly title: string;
  readonly note: string;
  readonly shading?: "cached" | "eligible";
  readonly sent?: {
    /** A letter for each message: system, user, assistant, tool result, or the definitions of the tools. */
    readonly roles: string;
    readonly texts: readonly number[];
    /** How many messages open it as they opened the request before. */
    readonly repeated: number;
    readonly shadedMessages: number;
    readonly shadedCharacters: number;
  };
  readonly reply?: number;
  readonly replyTitle?: string;
  /** What each tool that the reply called gave. */
  readonly results?: readonly { readonly name: string; readonly text: number }[];
}

export interface Detail {
  readonly task?: number;
  readonly reason?: number;
  readonly calls: readonly CallDetail[];
  readonly diff?: number;
  readonly output?: number;
  /** Why no check ran, where none did. */
  readonly noCheck?: string;
}

export interface ArmInTrial {
  readonly attempt: Attempt;
  /** The name in the journal, which a page without content may not show. */
  readonly armKey: string;
  readonly armTrial: ArmTrial;
}

export interface DetailSources {
  readonly results: Results;
  readonly findPrefixEnd: FindPrefixEnd;
  /** Undefined for a page without content. It is the only way for a text to enter a detail. */
  readonly store: ((text: string) => number) | undefined;
}

/** Why a cell failed in a trial, in words that may quote code. */
function failureOf(
  { arm: { variant }, stepIndex }: Cell,
  trial: number,
  { run }: Results,
): string | undefined {
  if (stepIndex === undefined) return variant.trials[trial]?.smokeReason;
  const step = variant.steps[trial * variant.stepsTotal + stepIndex];
  return step && !step.passed ? explainFailure(step, variant, run.measuresModel) : undefined;
}

function cacheUse(
  { bills, cacheEligibleTokens: eligible }: Charge,
  { prices: [card], run }: Results,
): { tokens: number; shading?: CallDetail["shading"]; note: string } {
  const read = bills[0]?.cacheReadTokens ?? 0;
  const cache = `the simulated cache of ${card?.name}`;
  if (read > 0) {
    return {
      tokens: read,
      shading: "cached",
      note: `Read from ${cache}: ${plural(read, "token")}.`,
    };
  }
  if (eligible === 0) return { tokens: 0, note: `None is read from ${cache}.` };
  const minimum = run.settings.cacheMinPrefix ?? card?.cache?.minPrefixTokens ?? 0;
  const cause = !card?.cache
    ? "its cache rules are not known"
    : eligible < minimum
      ? `that is under its minimum of ${formatCount(minimum)}`
      : "that has expired from it, or was never stored";
  const note = `It opens with the same ${plural(eligible, "token")} as the request before, but nothing is read from ${cache}, as ${cause}.`;
  return { tokens: eligible, shading: "eligible", note };
}

function sentDetail(
  call: Call,
  cachedTokens: number,
  { findPrefixEnd }: DetailSources,
  store: (text: string) => number,
): CallDetail["sent"] {
  const tools = toolsAsMessages(call.tools);
  const messages = [...tools, ...messagesOf(call)];
  const end = findPrefixEnd(messages, cachedTokens);
  return {
    roles: messages.map(({ role }, at) => (at < tools.length ? "d" : role[0])).join(""),
    texts: messages.map((message) => store(textOf(message))),
    repeated: call.parent
      ? tools.length + call.kept
      : Math.max(
          0,
          messages.findIndex(({ role }) => role !== "system"),
        ),
    shadedMessages: end.messages,
    shadedCharacters: shown(end.text).length,
  };
}

/** A request that continues one of the same step is shown by what it changed, so that a trace is as long as its step. */
function changeDetail(
  { parent, kept, added }: Call,
  shownResults: readonly ToolResult[],
  store: (text: string) => number,
): Pick<CallDetail, "sent"> & { note: string } {
  const dropped = (parent ? parent.kept + parent.added.length : 0) - kept;
  const isAsShown =
    added.length === shownResults.length + 1 &&
    shownResults.every(({ result }, at) => added[at + 1]?.content === result);
  if (dropped === 0 && isAsShown) return { note: "It adds the reply and the results above." };
  const sent = {
    roles: added.map(({ role }) => role[0]).join(""),
    texts: added.map((message) => store(textOf(message))),
    repeated: 0,
    shadedMessages: 0,
    shadedCharacters: 0,
  };
  return {
    note: `It keeps the first ${plural(kept, "message")} of the request before, then has these.`,
    sent,
  };
}

const rereadNotes = ({ rereads, bills }: Charge, namesFiles: boolean): string =>
  rereads
    .map(
      ({ file, firstReadIn, share, alsoInBaseline }) =>
        ` It brings back ${namesFiles ? shown(file) : "a file"}, first read in step ${shown(firstReadIn)}${alsoInBaseline ? ", which the baseline also read in this step" : ""}. That read's share of this request is ${formatUsd(share * (bills[0]?.withCacheUsd ?? 0))}.`,
    )
    .join("");

function callDetail(
  call: Call,
  title: string,
  charge: Charge | undefined,
  resultsOf: (call: Call) => readonly ToolResult[],
  sources: DetailSources,
): CallDetail {
  const { outcome, parent } = call;
  const { store } = sources;
  const use = charge && cacheUse(charge, sources.results);
  const note = charge
    ? `${plural(charge.inputTokens, "input token")}. ${use?.note} The reply has ${plural(charge.outputTokens, "token")}.${rereadNotes(charge, store !== undefined)}`
    : "Refused as too long, so neither counted nor billed.";
  if (!store) return { title, note };
  const reply = outcome.kind === "reply" ? store(textOf(asMessage(outcome))) : undefined;
  const results = resultsOf(call).map(({ name, result }) => ({ name: shown(name), text: store(result) }));
  if (call.purpose !== "step" || parent?.step !== call.step)
    return {
      title,
      note,
      shading: use?.shading,
      sent: sentDetail(call, use?.tokens ?? 0, sources, store),
      reply,
      results,
    };
  const change = changeDetail(call, resultsOf(parent), store);
  return { title, note: `${note} ${change.note}`, sent: change.sent, reply, results };
}

const HELPER_JOBS: Readonly<Record<Exclude<Call["purpose"], "step">, string>> = {
  summary: "a summary of the history",
  memory: "a record of an earlier turn",
  gate: "a judgement of whether the task refers back",
  select: "a choice of files",
  helper: "a request of the strategy's own",
};

/** A journal of version 1 holds the task only inside the request, among the files that went with it. */
function taskIn(request: Call | undefined): string | undefined {
  const last = request && messagesOf(request).at(-1);
  return last?.content.replace(/^.+\n(`{3,})\n[\s\S]*?^\1$/gm, "").trim();
}

function whyNoCheck({ ranCheck, passed, overflow, output, diff }: Grade): string | undefined {
  if (ranCheck ?? (output !== "" || diff !== "")) return undefined;
  if (passed) return "No check ran: the answer was compared with the expected value.";
  return `No check ran, as ${overflow ? "the request did not fit the model" : "the step had already failed, for the reason above"}.`;
}

/** What a cell opens to in one trial. */
export function detailOf(
  cell: Cell,
  trial: number,
  { attempt, armKey, armTrial }: ArmInTrial,
  sources: DetailSources,
): Detail {
  const { results, store } = sources;
  const stored = (text: string | undefined): number | undefined =>
    text === undefined ? undefined : store?.(text);
  const reason = stored(failureOf(cell, trial, results));
  if (cell.stepIndex === undefined) return { reason, calls: [], output: stored(armTrial.smoke?.output) };

  const charges = armTrial.charges.filter(({ stepIndex }) => stepIndex === cell.stepIndex);
  const inCell = ({ arm, step }: Call | ToolResult): boolean => arm === armKey && step === cell.stepName;
  const toolResults = attempt.toolResults.filter(inCell);
  const resultsOf = (call: Call): ToolResult[] => toolResults.filter(({ index }) => index === call.index);
  const made = attempt.calls.filter(inCell);
  const requests = made.filter(({ purpose }) => purpose === "step");
  const titleOf = (call: Call): string => {
    if (call.purpose !== "step") return `Helper call, for ${HELPER_JOBS[call.purpose]}`;
    return requests.length === 1
      ? "What was sent"
      : `Request ${requests.indexOf(call) + 1} of ${requests.length}`;
  };
  const calls = made.map((call) => ({
    replyTitle: call.purpose === "step" ? "Reply" : `The helper's answer: ${HELPER_JOBS[call.purpose]}`,
    ...callDetail(
      call,
      titleOf(call),
      call.outcome.kind === "reply" ? charges.shift() : undefined,
      resultsOf,
      sources,
    ),
  }));
  const grade = armTrial.grades[cell.stepIndex];
  const noCheck = grade && whyNoCheck(grade);
  const task = store && stored(grade?.task ?? taskIn(requests[0]));
  return {
    task,
    reason,
    calls,
    diff: stored(grade?.diff),
    output: noCheck ? undefined : stored(grade?.output),
    noCheck,
  };
}
