import { setImmediate } from "node:timers/promises";
import { inScratchCopy } from "../../workspace/commands/command-check.ts";
import type { Git } from "../../workspace/git.ts";
import { agentFilesNow } from "../history/agent-files.ts";
import { type Commit, commitReader } from "../history/commit.ts";
import { commitLayout } from "../history/layout.ts";
import { inWorkspace, workspaceAround } from "../history/workspace.ts";
import { runTests } from "../runners/run-tests.ts";
import type { Expected } from "../scenario.ts";
import { type Candidate, candidatesOf } from "./candidates.ts";
import { newGuardMemory } from "./guards.ts";
import { exercisesCopy, IGNORES_COPY, PASSES_BEFORE, prove, type RunTests } from "./prove.ts";
import { taskOf } from "./task.ts";

export interface Mining {
  readonly git: Git;
  readonly command: readonly string[];
  readonly steps: number;
  readonly maxCommits: number;
  readonly timeoutSeconds: number;
  readonly showsTests: boolean;
  readonly signal: AbortSignal;
}

export interface Kept extends Expected {
  readonly commit: string;
  readonly subject: string;
  readonly task: string;
  readonly command: readonly string[];
}

export interface Skipped {
  readonly commit: string;
  readonly subject: string;
  readonly reason: string;
  /** What its tests printed, where they failed and should not have. */
  readonly output?: string;
}

/** One commit's tests may use none of the code. When this many in a row do, the command is at fault. */
const MAX_BLIND_COMMITS = 3;

/** Tries commits, newest first, until enough are kept. Each is reported at once, so a caller can save as it goes. */
export function mine(mining: Mining, report: (outcome: Kept | Skipped) => void): Promise<void> {
  const { git, command, timeoutSeconds, signal } = mining;
  const source = { root: (workspaceAround(git)?.git ?? git).root, exclude: [] };
  const agentFiles = agentFilesNow(git);
  const memory = newGuardMemory();
  const read = commitReader(git);
  let [kept, blind, reachesCopy] = [0, 0, false];

  return inScratchCopy(source, async (runCheck) => {
    const testsOf =
      (commit: Commit): RunTests =>
      (words, repo, { timeoutSeconds: limit = timeoutSeconds, asTyped } = {}) => {
        const files = { ...source, ...commitLayout(commit, repo, { testedBy: words }) };
        const check = {
          ...inWorkspace(files, commit, true),
          command: words,
          timeoutSeconds: limit,
          hiddenEnv: [],
        };
        return runTests(runCheck, check, { repo: commit.end, commit, readsReport: !asTyped });
      };

    async function examine({ id, subject, obstacle }: Candidate): Promise<Kept | Skipped> {
      const named = { commit: id, subject };
      if (obstacle) return { ...named, reason: obstacle };
      const commit = read(id, agentFiles);
      const task = taskOf(commit, mining.showsTests);
      if (task === "") return { ...named, reason: "its message is empty, which leaves no task" };
      const trial = { commit, command, timeoutSeconds, memory, run: testsOf(commit) };
      const proof = await prove(trial);
      if ("command" in proof) {
        [kept, reachesCopy] = [kept + 1, true];
        return { ...named, task, ...proof };
      }
      if (reachesCopy || !proof.reason.startsWith(PASSES_BEFORE)) return { ...named, ...proof };
      reachesCopy = await exercisesCopy(trial);
      if (!reachesCopy) blind++;
      return { ...named, reason: reachesCopy ? proof.reason : IGNORES_COPY };
    }

    for (const candidate of candidatesOf(git, mining.maxCommits)) {
      // Ctrl-C is heard only when the event loop turns.
      await setImmediate();
      signal.throwIfAborted();
      report(await examine(candidate));
      if (kept >= mining.steps || (blind >= MAX_BLIND_COMMITS && !reachesCopy)) return;
    }
  });
}
