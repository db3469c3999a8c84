import type { Message, ToolCall } from "../../conversation/messages.ts";
import { parseJson } from "../../core/parse-json.ts";
import { escapeRegExp } from "../../core/text.ts";
import type { Scene } from "../../gateway/responder.ts";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { editOf } from "../../scenarios/grader.ts";
import { replacementsBetween } from "../../scenarios/replacements.ts";
import type { Scenario, Step } from "../../scenarios/scenario.ts";
import { firstReads, merged, nextPage, spanOfNeed, spansChanged, wholeOf } from "./reading.ts";
import { type Answer, isQuotedIn, linesNotGiven, readingsOf, type Span } from "./shown.ts";

export const CANNOT_TELL = "I cannot tell from what I was given.";

/** A call, as the built-in tools take it. */
export type Action =
  | { readonly tool: "grep"; readonly pattern: string }
  | { readonly tool: "read"; readonly path: string; readonly from?: number; readonly to?: number }
  | { readonly tool: "edit"; readonly path: string; readonly old: string; readonly new: string }
  | { readonly tool: "write"; readonly path: string; readonly text: string }
  | { readonly tool: "test" };

/** A last reply, or the calls to make. */
export type Move = string | readonly Action[];

/** Where the script stands in a step. */
export interface Situation extends Scene {
  readonly scenario: Scenario;
  readonly step: Step;
  readonly messages: readonly Message[];
  readonly canSearch: boolean;
  readonly canTest: boolean;
  readonly maxRequests: number;
  /** What the script meant by one of its calls. */
  meaningOf(call: ToolCall): Action | undefined;
}

const MAX_PATTERN_LENGTH = 200;
/** One more page, a last look, the edits, the tests and the last reply. */
const REQUESTS_TO_FINISH = 5;

export const asBuiltInCall = ({ tool, ...given }: Action): ToolCall => ({
  id: "",
  name: tool,
  arguments: JSON.stringify(given),
});

export const builtInMeaning = (call: ToolCall): Action =>
  ({ tool: call.name, ...(parseJson(call.arguments) as object) }) as Action;

export const isChange = (action: Action | undefined): boolean =>
  action?.tool === "edit" || action?.tool === "write";

/** The need's longest line, since grep matches within one. */
function patternOf(need: string): string {
  const longest = need.split("\n").reduce((most, line) => (line.length > most.length ? line : most));
  return escapeRegExp(longest.slice(0, MAX_PATTERN_LENGTH));
}

function fileWith(need: string, repo: Repo, likely: readonly (string | undefined)[]): RepoFile | undefined {
  const files = [...likely.flatMap((path) => repo.get(path ?? "") ?? []), ...repo.values()];
  return files.find(({ text }) => text.includes(need)) ?? files.find(({ path }) => path.includes(need));
}

export function editsFor({ path, text }: RepoFile, before: string | undefined): Action[] {
  if (before === text) return [];
  const replacements = before && text ? replacementsBetween(before, text) : undefined;
  return replacements?.map((each) => ({ tool: "edit", path, ...each })) ?? [{ tool: "write", path, text }];
}

/** The files as the step's reference leaves them. */
export async function changedBy({ scenario, step, workspace }: Situation): Promise<readonly RepoFile[]> {
  const { check, reference = "" } = step.key;
  const edit =
    check.kind === "equals" ? undefined : await editOf(scenario, step, reference, workspace.original);
  return edit?.ok ? edit.changed : [];
}

/** The calls that the script has made in this step, by request. */
export const roundsOf = ({ calls, meaningOf }: Situation): Action[][] =>
  calls
    .map(({ purpose, outcome }) => (purpose === "step" && outcome.kind === "reply" && outcome.calls) || [])
    .map((round) => round.flatMap((call) => meaningOf(call) ?? []))
    .filter((round) => round.length > 0);

const readsOf = (spans: readonly Span[]): Action[] =>
  spans.map(({ file, from, to }) => ({
    tool: "read",
    path: file.path,
    ...(from === 1 && to === wholeOf(file).to ? {} : { from, to }),
  }));

function spanRead(action: Action | undefined, repo: Repo): Span[] {
  const file = action?.tool === "read" && repo.get(action.path);
  return file ? [{ file, from: action.from ?? 1, to: action.to ?? wholeOf(file).to }] : [];
}

function answersIn(messages: readonly Message[], { meaningOf, workspace }: Situation): Answer[] {
  let asked: readonly ToolCall[] = [];
  return messages.flatMap(({ role, calls, callId, content }) => {
    asked = calls ?? asked;
    const call = role === "tool" && asked.find(({ id }) => id === callId);
    return call ? spanRead(meaningOf(call), workspace.repo).map((span) => ({ ...span, content })) : [];
  });
}

/** What the script does to be shown a step's needs and the code that it will change. Undefined once it has been. */
function nextLook(situation: Situation, changed: readonly RepoFile[]): Move | undefined {
  const { step, messages, calls, maxRequests, workspace } = situation;
  const { repo } = workspace;
  const rounds = roundsOf(situation);
  const inView = answersIn(messages, situation);
  const isInView = (span: Span): boolean =>
    linesNotGiven(span, inView).length === 0 || isQuotedIn(messages, span);

  const texts = messages.flatMap(({ role, content }) => (role === "tool" ? readingsOf(content) : content));
  const needs = step.key.needs.map((need) => {
    const file = fileWith(need, repo, [...changed.map(({ path }) => path), step.file]);
    const spans = file ? [spanOfNeed(need, file)] : [];
    // A read tool may put a number between the lines of a need.
    const isNumbered = need.includes("\n") && file?.text.includes(need) && spans.every(isInView);
    return {
      pattern: patternOf(need),
      spans,
      isMet: isNumbered || texts.some((text) => text.includes(need)),
    };
  });
  const missing = needs.filter(({ isMet }) => !isMet);
  if (situation.canSearch && rounds.length === 0 && missing.length > 0)
    return [...new Set(missing.map(({ pattern }) => pattern))].map((pattern) => ({ tool: "grep", pattern }));
  if (missing.some(({ spans }) => spans.length === 0)) return CANNOT_TELL;

  const toChange = changed.flatMap(({ path, text }) => {
    const file = repo.get(path);
    return file ? spansChanged(file, text) : [];
  });
  const lacking = merged([...missing.flatMap(({ spans }) => spans), ...toChange.filter((s) => !isInView(s))]);
  const firstRound = rounds.find(([first]) => first?.tool === "read");
  if (!firstRound) {
    const found = needs.filter(({ pattern }) =>
      rounds[0]?.some((action) => action.tool === "grep" && action.pattern === pattern),
    );
    const places = [...found.flatMap(({ spans }) => spans), ...lacking];
    return places.length > 0 ? readsOf(firstReads(places)) : undefined;
  }

  // It goes on to the end of what it asked for, or a cut would save whatever the script reads to spare.
  const requests = calls.filter(({ purpose }) => purpose === "step");
  const everGiven = [...requests.flatMap(({ added }) => answersIn(added, situation)), ...inView];
  const made = rounds.flat().flatMap((action) => spanRead(action, repo));
  const tried = everGiven.filter(({ file, from, to }) =>
    made.some((read) => read.file === file && read.from === from && read.to === to),
  );
  const pagesOf = (spans: readonly Span[], known: readonly Answer[]): Span[] =>
    spans.flatMap((span) => nextPage(span, known, tried) ?? []);
  const hasRoom = requests.length + REQUESTS_TO_FINISH <= maxRequests;
  const asked = firstRound.flatMap((action) => spanRead(action, repo));
  for (const spans of hasRoom ? [lacking, asked] : [lacking]) {
    const pages = pagesOf(spans, everGiven);
    if (pages.length > 0) return readsOf(pages);
  }
  if (lacking.length === 0) return undefined;

  // Its strategy took something away. What is still in view may go next, so it first asks for all at once.
  const all = readsOf(merged([...needs.flatMap(({ spans }) => spans), ...toChange]));
  if (!rounds.some((round) => JSON.stringify(round) === JSON.stringify(all))) return all;
  const pages = pagesOf(lacking, inView);
  return pages.length > 0 ? readsOf(pages) : CANNOT_TELL;
}

/**
 * The scripted model's next reply in a tool loop: a search for what the step needs and the request lacks, reads, the
 * reference as edits, then the tests. Only what a request shows counts as known, never the arguments of its own calls.
 */
export async function nextMove(situation: Situation): Promise<Move> {
  const last = roundsOf(situation).at(-1)?.[0];
  if (last?.tool === "test") return "Done.";
  if (isChange(last)) return situation.canTest ? [{ tool: "test" }] : "Done.";
  const changed = await changedBy(situation);
  const edits = changed.flatMap((file) => editsFor(file, situation.workspace.repo.get(file.path)?.text));
  return nextLook(situation, changed) ?? (edits.length > 0 ? edits : (situation.step.key.reference ?? ""));
}
