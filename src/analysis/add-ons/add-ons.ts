import { type AddOnFile, loadAddOnFile, missingProgram } from "../../agents/add-on/add-on-file.ts";
import { mayChange } from "../../agents/add-on/tool-kinds.ts";
import { reachNotice } from "../../agents/program/confine.ts";
import { InputError } from "../../core/errors.ts";
import { formatDuration } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import { breakEvenPct } from "../advice/saving.ts";
import type { AddOnResult } from "../findings.ts";
import type { AnalyzeOptions } from "../options.ts";
import type { SessionCosts } from "../session/costs.ts";
import type { Sampled } from "./sample.ts";

export type WeighAddOns = (sessions: readonly SessionCosts[]) => Promise<AddOnResult[]>;

/** For all the add-ons together. */
const BUDGET_SECONDS = 300;

const billOf = ({ spending }: SessionCosts): number => sum(spending, ({ usd }) => usd);

const ceilingOf = ({ tools }: AddOnFile, { spending }: SessionCosts): number =>
  sum(spending, ({ kind, label, usd }) =>
    kind === "tool" && mayChange(tools, label.replace(/ output$/, "")) ? usd : 0,
  );

function notRun(file: AddOnFile): Sampled {
  const problem = missingProgram(file) ?? null;
  const counts = { blindEdits: 0, addedCacheBreaks: 0, sessionsRun: 0, failures: problem ? 1 : 0 };
  const outcome = problem ? "missing" : "ceiling only";
  return { usdSaved: null, rangeUsd: null, ...counts, outcome, problem, isSampled: false };
}

function resultOf(file: AddOnFile, sessions: readonly SessionCosts[], sampled: Sampled): AddOnResult {
  const billUsd = sum(sessions, billOf);
  const ceilingUsd = file.proxy && !file.tools ? null : sum(sessions, (costs) => ceilingOf(file, costs));
  // A proxy may also save by caching better, which its ceiling does not bound.
  const most = (file.filter ? ceilingUsd : null) ?? billUsd;
  const usdSaved = sampled.usdSaved === null ? null : Math.min(sampled.usdSaved, most);
  const inRange = (end: number): number => Math.min(end, Math.max(ceilingUsd ?? billUsd, usdSaved ?? 0));
  const best = usdSaved ?? ceilingUsd;
  return {
    name: file.name,
    ceilingUsd,
    ...sampled,
    usdSaved,
    rangeUsd: sampled.rangeUsd && [
      Math.min(sampled.rangeUsd[0], usdSaved ?? 0),
      inRange(sampled.rangeUsd[1]),
    ],
    breakEvenRequestsPct: best === null || best >= billUsd ? null : breakEvenPct(best, billUsd),
    tools: file.tools ?? ["all"],
    sessions: sessions.length,
    hadNetwork: Boolean(file.allowNetwork),
    billUsd,
  };
}

/** Reads the add-on files, and refuses a bad one before any log is read. */
export async function prepareAddOns(
  options: AnalyzeOptions,
  budgetSeconds = BUDGET_SECONDS,
): Promise<WeighAddOns> {
  const { allowNetwork = false } = options;
  const files = [...new Set(options.addOn)].map((source) => loadAddOnFile(source, ".", { allowNetwork }));
  const runnable = files.filter((file) => (file.filter || file.proxy) && !missingProgram(file));
  if (runnable.length > 0 && !options.allowCommands) {
    throw new InputError(
      `The add-on ${runnable.map(({ name }) => name).join(" and ")} would run on this machine, and be given the text of your logs. Add --allow-commands to permit that.`,
    );
  }

  let secondsLeft = budgetSeconds;

  async function run(file: AddOnFile, sessions: readonly SessionCosts[]): Promise<Sampled> {
    const [{ openLoader }, { sample }] = await Promise.all([import("./load.ts"), import("./sample.ts")]);
    const startMs = Date.now();
    const seconds = Math.max(0, Math.round(secondsLeft / (runnable.length - runnable.indexOf(file))));
    options.onNotice?.(
      `Starting ${oneLine(file.name, 60)}. It will be given the text of your logs, for up to ${formatDuration(seconds)}.`,
    );
    if (file === runnable[0]) options.onNotice?.(reachNotice(allowNetwork));
    const weightOf = file.proxy ? billOf : (costs: SessionCosts): number => ceilingOf(file, costs);
    const sampled = await sample(file, {
      ...options,
      sessions,
      weightOf,
      load: await openLoader(options),
      seconds,
    });
    secondsLeft -= (Date.now() - startMs) / 1000;
    return sampled;
  }

  return async (sessions) => {
    const hasPrice = sessions.some(({ requests }) => requests.some(({ isPriced }) => isPriced));
    if (!hasPrice)
      return files.map((file) => ({
        ...resultOf(file, sessions, notRun(file)),
        ceilingUsd: null,
        outcome: "no price",
      }));
    const results: AddOnResult[] = [];
    for (const file of files)
      results.push(
        resultOf(file, sessions, runnable.includes(file) ? await run(file, sessions) : notRun(file)),
      );
    return results;
  };
}
