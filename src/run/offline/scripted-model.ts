import type { Request, ToolCall } from "../../conversation/messages.ts";
import { escapeRegExp } from "../../core/text.ts";
import type { Scene } from "../../gateway/responder.ts";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { editOf } from "../../scenarios/grader.ts";
import { replacementsBetween } from "../../scenarios/replacements.ts";
import { missingNeeds, type Scenario, type Step } from "../../scenarios/scenario.ts";

export const CANNOT_TELL = "I cannot tell from what I was given.";

/** A last reply, or the tools to call with their arguments. */
export type Move = string | (readonly [tool: string, given: object])[];

/** A file of up to this many lines is read whole. */
const SHORT_FILE_LINES = 300;
const LINES_AROUND = 60;
const MAX_PATTERN_LENGTH = 200;

/** The need's longest line, since grep matches within one. */
function patternOf(need: string): string {
  const longest = need.split("\n").reduce((most, line) => (line.length > most.length ? line : most));
  return escapeRegExp(longest.slice(0, MAX_PATTERN_LENGTH));
}

function fileWith(need: string, repo: Repo, likely: readonly (string | undefined)[]): RepoFile | undefined {
  const files = [...likely.flatMap((path) => repo.get(path ?? "") ?? []), ...repo.values()];
  return files.find(({ text }) => text.includes(need)) ?? files.find(({ path }) => path.includes(need));
}

function readFor(need: string, { path, text }: RepoFile, isNarrow: boolean): object {
  const linesIn = (part: string): number => part.split("\n").length;
  if (!isNarrow && linesIn(text) <= SHORT_FILE_LINES) return { path };
  const first = linesIn(text.slice(0, Math.max(0, text.indexOf(need))));
  const around = isNarrow ? 0 : LINES_AROUND;
  return { path, from: Math.max(1, first - around), to: first + linesIn(need) - 1 + around };
}

function editsFor(changed: readonly RepoFile[], repo: Repo): Exclude<Move, string> {
  return changed.flatMap(({ path, text }): Exclude<Move, string> => {
    const before = repo.get(path)?.text;
    const replacements = before && text ? replacementsBetween(before, text) : undefined;
    return replacements?.map((each) => ["edit", { path, ...each }]) ?? [["write", { path, text }]];
  });
}

const distinct = (tool: string, calls: readonly object[]): Move =>
  [...new Map(calls.map((given) => [JSON.stringify(given), given])).values()].map((given) => [tool, given]);

/**
 * The scripted model's next reply in a tool loop: a search for what the step needs and the request lacks, a read of
 * what that found, the reference as edits, then the tests. If its strategy takes a need away meanwhile, it looks once
 * more, for all of them together and for their own lines alone. Only what a request shows counts as known, never the
 * arguments of its own calls.
 */
export async function nextMove(
  scenario: Scenario,
  step: Step,
  { messages, tools = [] }: Request,
  { workspace, calls }: Scene,
): Promise<Move> {
  const { check, needs, reference = "" } = step.key;
  const { original, repo } = workspace;
  const rounds = calls.flatMap(({ purpose, outcome }): (readonly ToolCall[])[] =>
    purpose === "step" && outcome.kind === "reply" && outcome.calls ? [outcome.calls] : [],
  );
  const lastTool = rounds.at(-1)?.[0]?.name;
  if (lastTool === "test") return "Done.";
  if (lastTool === "edit" || lastTool === "write")
    return tools.some(({ name }) => name === "test") ? [["test", {}]] : "Done.";

  const edit = check.kind === "equals" ? undefined : await editOf(scenario, step, reference, original);
  const changed = edit?.ok ? edit.changed : [];
  const holderOf = (need: string) => fileWith(need, repo, [...changed.map(({ path }) => path), step.file]);
  const searches = rounds.filter(([first]) => first?.name === "grep").length;
  if (lastTool === "grep") {
    const sought = needs.filter((need) =>
      rounds.at(-1)?.some((call) => call.arguments === JSON.stringify({ pattern: patternOf(need) })),
    );
    const reads = sought.flatMap((need) => {
      const file = holderOf(need);
      return file ? [readFor(need, file, searches > 1)] : [];
    });
    if (reads.length > 0) return distinct("read", reads);
  }

  const missing = missingNeeds(step.key, messages);
  if (missing.length === 0) return changed.length > 0 ? editsFor(changed, repo) : reference;
  if (searches > 1 || (searches === 1 && !missing.every(holderOf))) return CANNOT_TELL;
  const wanted = searches === 0 ? missing : needs.filter(holderOf);
  return distinct(
    "grep",
    wanted.map((need) => ({ pattern: patternOf(need) })),
  );
}
