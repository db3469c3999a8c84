import { accessSync, constants, copyFileSync, existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { DEFAULT_MINE } from "../core/defaults.ts";
import { fileProblem, InputError } from "../core/errors.ts";
import { readTextFile } from "../core/read-text-file.ts";
import { oneLine, plural, shellQuote } from "../core/text.ts";
import { writeWhole } from "../journal/folders.ts";
import { COMMAND_TIMEOUT_SECONDS } from "../scenarios/load.ts";
import { isShallow, NO_TESTS, ONLY_TESTS, openHistory } from "../scenarios/mine/candidates.ts";
import { commandWords } from "../scenarios/mine/command-words.ts";
import { type Kept, type Mining, mine, type Skipped } from "../scenarios/mine/mine.ts";
import { IGNORES_COPY } from "../scenarios/mine/prove.ts";
import { MINED_HEADING, minedScenario } from "../scenarios/mine/scenario-text.ts";
import { proposeTestCommand } from "../scenarios/propose-test.ts";
import { uncached } from "../scenarios/runners/runners.ts";

/** The flags of `mine`, in camel case. */
export interface MineOptions {
  readonly repo?: string;
  readonly test?: string;
  readonly steps?: number;
  readonly out?: string;
  readonly task?: "tests" | "message";
  readonly maxCommits?: number;
  readonly timeout?: number;
  readonly allowCommands?: boolean;
}

export interface Mined {
  /** Null where no commit was kept, and so nothing written. */
  readonly file: string | null;
  /** Oldest first. */
  readonly steps: readonly (Pick<Kept, "commit" | "subject" | "command"> & {
    /** By what the runner reports of each test or, where it names none, by its exit code. */
    readonly gradedBy: "tests" | "exit code";
  })[];
  readonly skipped: readonly Skipped[];
  /** Why there are fewer steps than were asked for, and what to do about it. */
  readonly shortfall: string | null;
}

const PROGRESS_EVERY = 100;
const BY_EXIT_CODE =
  "the runner names no tests, so the exit code alone decides, and an edit that skips the tests or exits early would pass";

const MEND_COMMAND =
  "The tests pass even when no source file parses, so --test does not run the copy that an arm edits. Check that it " +
  "finds the test files, and that they load the code from the current folder and not from an install or a build.";
const MEND_IMPORTS =
  "The tests do not run the copy that an arm edits: the package is loaded from elsewhere, as when it is installed in " +
  'editable mode from your checkout. Put the copy first, as in --test "PYTHONPATH=src python -m pytest {tests}", ' +
  "or use an environment that has the dependencies but not the package itself.";

function commandOf(root: string, { test, allowCommands }: MineOptions): readonly string[] {
  if (test === undefined) {
    throw new InputError(
      "mine needs the command that runs your tests, and runs no guess unless you give --test auto. From the repo's files, it may be:\n" +
        `  --test ${shellQuote(proposeTestCommand(root))}\n{tests} stands for a commit's test files.`,
    );
  }
  const command = uncached(commandWords(test === "auto" ? proposeTestCommand(root) : test));
  if (allowCommands) return command;
  throw new InputError(
    "mine runs the tests of old commits on this machine, with no sandbox. Add --allow-commands to permit that.",
  );
}

function requireReplaceable(out: string): void {
  let folder = dirname(resolve(out));
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}${sep}.`, constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write ${out}: ${fileProblem(error)}. Give --out another place.`);
  }
  if (!existsSync(out)) return;
  const text = statSync(out).isFile() ? readTextFile(out, "scenario file") : undefined;
  if (text !== "" && !text?.startsWith(MINED_HEADING))
    throw new InputError(`${out} already exists, and mine did not write it. Give --out another file name.`);
}

function shortfallOf(
  { git, command, maxCommits, signal }: Mining,
  kept: number,
  skipped: readonly Skipped[],
): string {
  if (signal.aborted) return "It was interrupted.";
  if (kept === 0 && skipped.some(({ reason }) => reason === IGNORES_COPY))
    return command.some((word) => /pyt(hon|est)|\.py\b/.test(word)) ? MEND_IMPORTS : MEND_COMMAND;
  const failing = kept === 0 && skipped.find(({ output }) => output?.trim());
  if (failing) {
    const ending = failing.output?.trimEnd().split("\n").slice(-15).join("\n");
    return `Check that --test works in a fresh clone. On ${failing.commit.slice(0, 8)} it ended with:\n${ending}`;
  }
  if (kept + skipped.length >= maxCommits) return "Raise --max-commits to look further back.";
  return isShallow(git)
    ? "This is a shallow clone: run git fetch --unshallow in it to get the rest of its history."
    : "The history holds no further commit whose tests fail before it and pass after.";
}

/** Writes a scenario from a repo's history. The file is saved after each step, so stopping loses none. */
export async function mineScenario(
  options: MineOptions,
  { notify, signal }: { notify(line: string): void; readonly signal: AbortSignal },
): Promise<Mined> {
  const {
    repo,
    steps,
    out,
    task,
    maxCommits,
    timeout = COMMAND_TIMEOUT_SECONDS,
  } = { ...DEFAULT_MINE, ...options };
  const git = openHistory(resolve(repo));
  const command = commandOf(git.root, options);
  requireReplaceable(out);
  const mining = {
    git,
    command,
    steps,
    maxCommits,
    timeoutSeconds: timeout,
    showsTests: task === "tests",
    signal,
  };
  const [kept, skipped]: [Kept[], Skipped[]] = [[], []];

  notify(
    `Looking for ${plural(steps, "step")} in the commits of ${git.root}. Uncommitted changes are not used.`,
  );
  await mine(mining, (outcome) => {
    const name = `${outcome.commit.slice(0, 8)} ${oneLine(outcome.subject, 50)}`;
    if ("reason" in outcome) {
      skipped.push(outcome);
      if (![NO_TESTS, ONLY_TESTS].includes(outcome.reason)) notify(`skipped ${name}: ${outcome.reason}`);
      if (skipped.length % PROGRESS_EVERY === 0)
        notify(`looked at ${plural(kept.length + skipped.length, "commit")}, kept ${kept.length}/${steps}`);
      return;
    }
    if (kept.length === 0 && existsSync(out)) {
      // It may have been edited. The name keeps its ending, by which a scenario is kept out of prompts.
      const previous = join(dirname(out), `previous-${basename(out)}`);
      copyFileSync(out, previous);
      notify(`The earlier ${out} is kept as ${previous}.`);
    }
    kept.push(outcome);
    writeWhole(out, minedScenario(mining, kept, resolve(out)));
    const tests = outcome.mustPass && Object.values(outcome.mustPass).flat().length;
    notify(
      `kept ${kept.length}/${steps} ${name}: ${tests ? `${plural(tests, "test")} must pass` : BY_EXIT_CODE}`,
    );
  }).catch(async (error: unknown) => {
    // Ctrl-C reaches a git command before this process has had its turn to hear it.
    await new Promise(setImmediate);
    if (!signal.aborted) throw error;
  });
  return {
    file: kept.length > 0 ? out : null,
    steps: kept.toReversed().map(({ commit, subject, command, mustPass }) => ({
      commit,
      subject,
      command,
      gradedBy: mustPass ? "tests" : "exit code",
    })),
    skipped,
    shortfall: kept.length < steps ? shortfallOf(mining, kept.length, skipped) : null,
  };
}
