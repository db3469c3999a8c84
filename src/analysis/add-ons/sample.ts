import { seededRandom } from "../../accounting/statistics/random.ts";
import type { AddOnFile } from "../../agents/add-on/add-on-file.ts";
import { type AddOnFailure, idleFailure, MAX_HANGS } from "../../agents/add-on/failure.ts";
import { sum } from "../../core/sum.ts";
import { rangeOfTotal } from "../advice/saving.ts";
import type { AddOnResult } from "../findings.ts";
import type { AnalyzeOptions } from "../options.ts";
import type { SessionCosts } from "../session/costs.ts";
import { throughFilter } from "./filter.ts";
import { throughProxy } from "./proxy.ts";
import type { Loaded, Replayed, Supervisor } from "./replay.ts";

export interface Trial extends Pick<AnalyzeOptions, "onNotice" | "signal"> {
  readonly sessions: readonly SessionCosts[];
  /** The dollars that a session's saving is taken to be a share of. */
  weightOf(costs: SessionCosts): number;
  load(costs: SessionCosts): Promise<Loaded | undefined>;
  readonly seconds: number;
}

export type Sampled = Omit<
  AddOnResult,
  "name" | "ceilingUsd" | "breakEvenRequestsPct" | "tools" | "sessions" | "billUsd" | "hadNetwork"
>;

/** An add-on is given up after this many failures in a row, or after one hang if it has never worked. */
const MAX_FAILURES_IN_A_ROW = { filter: 50, proxy: 3 };
const PROGRESS_MS = 15_000;

function shuffled<T>(items: readonly T[]): T[] {
  const random = seededRandom(1);
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** Puts sessions through the add-on in random order until the time is up, and scales the saving to all of them. */
export async function sample(file: AddOnFile, trial: Trial): Promise<Sampled> {
  const { sessions, weightOf, seconds, signal, onNotice } = trial;
  const runs: (Replayed & { weight: number })[] = [];
  const failures: AddOnFailure[] = [];
  const startMs = Date.now();
  let [successes, inARow, reportedMs] = [0, 0, startMs];
  let givenUpAt: AddOnFailure | undefined;

  const supervisor: Supervisor = {
    signal,
    isOver() {
      signal?.throwIfAborted();
      const nowMs = Date.now();
      if (nowMs - reportedMs >= PROGRESS_MS) {
        reportedMs = nowMs;
        const left = Math.max(0, Math.round(seconds - (nowMs - startMs) / 1000));
        onNotice?.(
          `${file.name}: ${runs.length} of ${sessions.length} sessions done, at most ${left} s to go.`,
        );
      }
      return givenUpAt !== undefined || (successes > 0 && nowMs - startMs > 1000 * seconds);
    },
    note(failure) {
      signal?.throwIfAborted();
      inARow = failure ? inARow + 1 : 0;
      if (!failure) return void successes++;
      failures.push(failure);
      const hangs = failures.filter(({ hung }) => hung).length;
      const isHopeless =
        hangs >= (successes > 0 ? MAX_HANGS : 1) ||
        inARow >= MAX_FAILURES_IN_A_ROW[file.proxy ? "proxy" : "filter"];
      if (isHopeless) givenUpAt = failure;
    },
  };

  const replayer = (file.proxy ? throughProxy : throughFilter)(file, supervisor);
  let isSampled = false;
  try {
    for (const costs of shuffled(sessions)) {
      isSampled ||= supervisor.isOver();
      if (isSampled) break;
      const loaded = await trial.load(costs);
      const run = loaded && (await replayer.replay(loaded));
      if (run?.shareRun) runs.push({ ...run, weight: weightOf(costs) * run.shareRun });
      isSampled = run !== undefined && run.shareRun < 1;
    }
  } finally {
    await replayer.close?.();
  }

  // A proxy's failure ends its session, so with as many failures as sessions, it finished none.
  const neverWorked = successes === 0 || (file.proxy && failures.length >= runs.length);
  const broke = givenUpAt ?? (neverWorked ? failures[0] : undefined);
  const weightRun = sum(runs, ({ weight }) => weight);
  const scale = isSampled && weightRun > 0 ? sum(sessions, weightOf) / weightRun : 1;
  // Resampling only the sessions that ran makes the range as wide as so few call for.
  const savings = broke ? [] : runs.map(({ usdSaved }) => usdSaved * scale);
  const worked = runs.some(({ hasChanged }) => hasChanged) ? "ran" : "changed nothing";
  const idle = !broke && worked === "changed nothing" ? idleFailure(file) : undefined;
  if (idle) failures.unshift(idle);
  return {
    usdSaved: idle ? null : sum(savings),
    rangeUsd: idle ? null : rangeOfTotal(savings),
    blindEdits: sum(runs, ({ blindEdits }) => blindEdits),
    addedCacheBreaks: sum(runs, ({ addedCacheBreaks }) => addedCacheBreaks),
    sessionsRun: runs.length,
    failures: failures.length,
    outcome: broke ? (broke.hung ? "hung" : "crashed") : idle ? "not measured" : worked,
    problem: (broke ?? failures[0])?.message ?? null,
    isSampled: isSampled && !broke,
  };
}
