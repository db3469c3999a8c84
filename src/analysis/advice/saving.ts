import { seededRandom } from "../../accounting/statistics/random.ts";
import { formatPercent } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import type { Saving } from "../findings.ts";

const MAX_BLIND_PCT = 5;
/** A smaller saving is not worth a change of habit or any risk. */
const LEAST_SAVING_PCT = 1;
export const NO_DIFFERENCE_USD = 1e-9;

const RESAMPLES = 1000;
/** Fewer logs than this cannot show how a saving varies. */
const LEAST_LOGS_FOR_RANGE = 5;

/** Every saving over the same logs is resampled with the same draws, so they are made once. */
let draws = new Uint32Array();

function drawsAmong(logs: number): Uint32Array {
  if (draws.length === RESAMPLES * logs) return draws;
  const random = seededRandom(1);
  draws = new Uint32Array(RESAMPLES * logs);
  for (let at = 0; at < draws.length; at++) draws[at] = random() * logs;
  return draws;
}

/**
 * The middle 95% of the totals that other sets of such logs would give, found by drawing from these with
 * replacement. With too few logs to tell, it takes in no saving at all.
 */
export function rangeOfTotal(savings: readonly number[]): [number, number] {
  if (savings.every((saving) => saving === 0)) return [0, 0];
  const totals = new Float64Array(RESAMPLES);
  const [amounts, picks] = [Float64Array.from(savings), drawsAmong(savings.length)];
  for (let draw = 0, at = 0; draw < RESAMPLES; draw++) {
    let total = 0;
    for (let left = amounts.length; left > 0; left--) total += amounts[picks[at++] as number] as number;
    totals[draw] = total;
  }
  totals.sort();
  const ends = [sum(savings), totals[RESAMPLES * 0.025] ?? 0, totals[RESAMPLES * 0.975 - 1] ?? 0];
  if (savings.length < LEAST_LOGS_FOR_RANGE) ends.push(0);
  return [Math.min(...ends), Math.max(...ends)];
}

/** The share of extra requests that would cancel a saving, in percent. */
export const breakEvenPct = (usdSaved: number, billUsd: number): number =>
  (100 * usdSaved) / (billUsd - usdSaved);

/** Holding the steps fixed was this close to 11 of 13 real experiments, in points of their cost. See docs/logs.md. */
export const METHOD_ERROR_PCT = 10;

/** Widens a range over sessions by the method's own error, on the cost of the sessions that change. */
function withMethodError(
  [low, high]: readonly [number, number],
  usdSaved: number,
  changedUsd: number,
): [number, number] {
  const errorUsd = (changedUsd * METHOD_ERROR_PCT) / 100;
  return [usdSaved - Math.hypot(usdSaved - low, errorUsd), usdSaved + Math.hypot(high - usdSaved, errorUsd)];
}

/** One log under one what-if, with its re-reads paid for. */
export interface LogSaving {
  readonly project: string;
  readonly baselineUsd: number;
  readonly savedUsd: number;
  readonly edits: number;
  readonly blindEdits: number;
  readonly unseenEdits: number;
}

function byProject(logs: readonly LogSaving[]): Saving["byProject"] {
  const saved = new Map<string, number>();
  for (const { project, savedUsd } of logs) saved.set(project, (saved.get(project) ?? 0) + savedUsd);
  return [...saved]
    .map(([project, usdSaved]) => ({ project, usdSaved }))
    .sort((a, b) => b.usdSaved - a.usdSaved);
}

interface Known {
  /** The caller's own reason not to advise it. */
  readonly objection?: string | false;
  /** The model sees the same text, so the agent's steps cannot change. */
  readonly keepsText?: boolean;
}

/** The saving over all the logs, and the first reason, if any, not to advise it. */
export function savingOver(logs: readonly LogSaving[], { objection, keepsText }: Known = {}): Saving {
  const baselineUsd = sum(logs, (log) => log.baselineUsd);
  const usdSaved = sum(logs, (log) => log.savedUsd);
  const edits = sum(logs, (log) => log.edits);
  const blindEdits = sum(logs, (log) => log.blindEdits);
  const blindPct = edits > 0 ? (100 * blindEdits) / edits : 0;
  // Logs that it leaves alone water the share down.
  const changed = logs.filter((log) => log.blindEdits > 0 || Math.abs(log.savedUsd) > NO_DIFFERENCE_USD);
  const changedEdits = sum(changed, (log) => log.edits);
  const unseenEdits = sum(changed, (log) => log.unseenEdits);
  const blindPctWhereChanged = changedEdits > 0 ? (100 * blindEdits) / changedEdits : 0;
  const savedPct = baselineUsd > 0 ? (100 * usdSaved) / baselineUsd : 0;
  const rangeUsd = rangeOfTotal(logs.map((log) => log.savedUsd));
  const objections = [
    usdSaved < -NO_DIFFERENCE_USD && "costs more",
    blindPct > MAX_BLIND_PCT && `makes ${formatPercent(blindPct)} of all edits read a file again`,
    usdSaved <= NO_DIFFERENCE_USD && "saves nothing",
    savedPct < LEAST_SAVING_PCT && `saves under ${LEAST_SAVING_PCT}%`,
    objection,
    unseenEdits > changedEdits && "cannot be checked against the edits, as most were made through the shell",
    logs.length >= LEAST_LOGS_FOR_RANGE && rangeUsd[0] < 0 && "may cost more on other sessions",
  ];
  return {
    usdSaved,
    savedPct,
    rangeUsd: keepsText
      ? rangeUsd
      : withMethodError(
          rangeUsd,
          usdSaved,
          sum(changed, (log) => log.baselineUsd),
        ),
    byProject: byProject(changed),
    unseenEdits,
    edits,
    blindEdits,
    blindPct,
    blindPctWhereChanged,
    editsWhereChanged: changedEdits,
    objection: objections.find(Boolean) || null,
  };
}
