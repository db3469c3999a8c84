import { posix } from "node:path";
import { sum } from "../../core/sum.ts";
import type { Commit } from "../history/commit.ts";
import { runnerLanguageOf } from "../history/file-roles.ts";
import { workingFiles } from "../history/reference.ts";
import { testsUsing } from "../history/users.ts";
import type { TestResult } from "../runners/reports.ts";
import type { TestRun } from "../runners/run-tests.ts";

const MIN_BUDGET_SECONDS = 5;
/** Files are timed in batches, since starting a runner can take longer than its tests. Each is twice the one before. */
const FIRST_BATCH = 3;
/** The time to be spent on timing files, in a check's budgets: at the start, and more with each commit. */
const TIMING = { first: 4, each: 1 };
const LOAD_SECONDS = 0.02;

/** What earlier commits have shown, which spares most runs for the next. */
export interface GuardMemory {
  /** What each file adds to a run. */
  readonly seconds: Map<string, number>;
  /** Tests that have passed both before and after some commit. */
  readonly steady: Set<string>;
  /** What is left of the time for timing files. */
  budgets: number;
}

export const newGuardMemory = (): GuardMemory => ({
  seconds: new Map(),
  steady: new Set(),
  budgets: TIMING.first,
});

/** Go runs a folder's tests together. */
const unitOf = (path: string): string => (path.endsWith(".go") ? posix.dirname(path) : path);

export function isInFile({ suite }: TestResult, path: string): boolean {
  if (path.endsWith(".go")) return suite.endsWith(`/${unitOf(path)}`);
  return suite === path || `${suite}.`.startsWith(`${path.replace(/\.py$/, "").replaceAll("/", ".")}.`);
}

/** The other test files that use what the commit changes, with those that are nearest to it, and smallest, first. */
function candidatesOf(commit: Commit, own: readonly string[]): string[][] {
  const changed = workingFiles(commit).map(({ path }) => path);
  const languages = new Set(own.map(runnerLanguageOf));
  const taken = new Set(own.map(unitOf));
  const sizeOf = (path: string): number => commit.end.get(path)?.text.length ?? 0;
  const rings = testsUsing(changed, commit.end).map((ring) => ring.toSorted((a, b) => sizeOf(a) - sizeOf(b)));
  const stems = changed.flatMap((path) => /[a-z\d]+/i.exec(posix.basename(path)) ?? []);
  const namedAfter = rings.flat().filter((path) => stems.some((stem) => posix.basename(path).includes(stem)));
  return [namedAfter, ...rings].map((ring) =>
    ring.filter(
      (path) => languages.has(runnerLanguageOf(path)) && !taken.has(unitOf(path)) && taken.add(unitOf(path)),
    ),
  );
}

interface Search {
  readonly commit: Commit;
  readonly own: readonly string[];
  /** Of the commit's own test files alone. */
  readonly ownRun: TestRun;
  readonly timeoutSeconds: number;
  readonly memory: GuardMemory;
  /** Runs the commit's own test files and these, on the commit. */
  run(files: readonly string[], timeoutSeconds?: number): Promise<TestRun>;
  /** Whether a run got as far as the commit's own tests, and passed them. */
  isSound(run: TestRun): boolean;
}

/** As many further test files as keep the check within twice its time, or five seconds, and a run with them. */
export async function chooseGuards(search: Search): Promise<{ files: string[]; run: TestRun }> {
  const { commit, own, ownRun, timeoutSeconds, memory, run, isSound } = search;
  const budget = Math.min(Math.max(2 * ownRun.seconds, MIN_BUDGET_SECONDS), timeoutSeconds / 2);
  const secondsOf = (path: string): number => memory.seconds.get(path) ?? Number.POSITIVE_INFINITY;
  memory.budgets += TIMING.each;
  let last: { files: readonly string[]; run: TestRun } | undefined;

  /** Where the files cannot be run together, gives their halves, to be tried apart. */
  async function time(files: readonly string[], limit: number): Promise<string[][]> {
    const timed = await run(files, limit);
    memory.budgets -= timed.seconds / budget;
    if (isSound(timed)) {
      last = { files, run: timed };
      const weightOf = (path: string): number =>
        LOAD_SECONDS + sum(timed.tests, (test) => (isInFile(test, path) ? test.seconds : 0));
      const scale = Math.max(0, timed.seconds - ownRun.seconds) / sum(files, weightOf);
      for (const path of files) memory.seconds.set(path, scale * weightOf(path));
    } else if (files.length > 1) {
      const half = Math.ceil(files.length / 2);
      return [files.slice(0, half), files.slice(half)];
    } else if (!timed.hasExited) memory.seconds.set(files[0] as string, Number.POSITIVE_INFINITY);
    return [];
  }

  const rings = candidatesOf(commit, own);
  const fitting = (): string[] => {
    let room = budget - ownRun.seconds;
    return rings
      .flatMap((ring) => ring.toSorted((a, b) => secondsOf(a) - secondsOf(b) || 0))
      .filter((path) => {
        const fits = secondsOf(path) <= room;
        if (fits) room -= secondsOf(path);
        return fits;
      });
  };
  const untimed = budget > ownRun.seconds ? rings.flat().filter((path) => !memory.seconds.has(path)) : [];
  for (let size = FIRST_BATCH; untimed.length > 0; size *= 2) {
    const batch = untimed.splice(0, size);
    const nearer = rings.flat().slice(0, rings.flat().indexOf(batch[0] as string));
    const filled = sum(fitting(), (path) => (nearer.includes(path) ? secondsOf(path) : 0));
    if (ownRun.seconds + filled > 0.9 * budget) break;
    const queue = [batch];
    for (const files of queue) {
      const limit = (files === batch ? 2 : 1) * budget;
      if (memory.budgets > 0) queue.push(...(await time(files, limit)));
    }
  }

  const files = fitting();
  if (last?.files.length === files.length && last.files.every((path) => files.includes(path)))
    return { files: [...last.files], run: last.run };
  const guarded = await run(files);
  return files.length === 0 || isSound(guarded) ? { files, run: guarded } : { files: [], run: await run([]) };
}
