import { OWN_PRICE } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { Bill } from "../prices/charge.ts";
import { passRateInterval } from "../statistics/intervals.ts";
import { type ArmTrial, billed, type Charge } from "./arm-trial.ts";
import type { Accounting } from "./bill-calls.ts";
import { meanBilled } from "./billed.ts";
import { inPlainWords } from "./failures.ts";
import { idlePartsOf } from "./idle-parts.ts";
import type { Cost, StepResult, TokenCounts, TrialResult, Variant } from "./types.ts";

function tokenCounts(charges: readonly Charge[], trials: number): TokenCounts {
  const mean = (amount: (charge: Charge) => number): number => sum(charges, amount) / trials;
  const allReported =
    charges.length > 0 && charges.every((charge) => charge.providerInputTokens !== undefined);
  return {
    inputTokens: mean((charge) => charge.inputTokens),
    outputTokens: mean((charge) => charge.outputTokens),
    cacheEligibleTokens: mean((charge) => charge.cacheEligibleTokens),
    cacheQualifiedTokens: mean((charge) => charge.cacheQualifiedTokens),
    calls: charges.length / trials,
    helperCalls: mean((charge) => Number(charge.isHelper)),
    helperTokens: mean((charge) => (charge.isHelper ? charge.inputTokens + charge.outputTokens : 0)),
    rereads: mean((charge) => charge.rereads.length),
    largestRequestTokens: charges.reduce((most, { inputTokens }) => Math.max(most, inputTokens), 0),
    providerInputTokens: allReported ? mean((charge) => charge.providerInputTokens ?? 0) : null,
  };
}

function toolCallsByName(charges: readonly Charge[], trials: number): Variant["toolCalls"] {
  const counts = new Map<string, number>();
  for (const name of charges.flatMap(({ toolCalls }) => toolCalls))
    counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].map(([name, count]) => [name, count / trials]));
}

function stepResults({ trial, charges: all, grades, conduct, causes, firstHeldIn }: ArmTrial): StepResult[] {
  return grades.map((grade, index) => {
    const { blockedBy = [] } = grade;
    const own = grade.reason && inPlainWords(grade.reason);
    const reason =
      blockedBy.length > 0
        ? `it rests on an earlier step that failed (${oneLine(blockedBy.join(" or "), 100)}): ${own}`
        : own;
    const { step, passed, overflow, missingNeeds, needsUnmeetable = false, filesSent } = grade;
    const charges = all.filter(({ stepIndex }) => stepIndex === index);
    return {
      trial,
      id: step,
      passed,
      ...(reason === undefined ? {} : { reason }),
      ...(causes[index] && { cause: causes[index] }),
      overflow,
      needsMet: missingNeeds && missingNeeds.length === 0,
      missingNeeds: missingNeeds ?? [],
      needsUnmeetable,
      ...tokenCounts(charges, 1),
      filesSent,
      toolCalls: sum(charges, ({ toolCalls }) => toolCalls.length),
      hitRequestLimit: grade.hitRequestLimit ?? false,
      broke: conduct[index]?.broke ?? [],
      loopedOn: conduct[index]?.loopedOn ?? [],
      lackedFiles: grade.lackedFiles ?? false,
      blockedBy,
      ...(firstHeldIn[index] && { firstHeldIn: firstHeldIn[index] }),
      rereadFiles: charges.flatMap(({ rereads, bills }) =>
        rereads.map(({ share, ...found }) => ({ ...found, usd: share * (bills[0]?.withCacheUsd ?? 0) })),
      ),
    };
  });
}

function trialResult({ trial, charges, grades, smoke }: ArmTrial, { prices }: Accounting): TrialResult {
  const { calls, inputTokens, outputTokens } = tokenCounts(charges, 1);
  return {
    trial,
    stepsPassed: grades.filter(({ passed }) => passed).length,
    smokePassed: smoke?.passed ?? null,
    ...(smoke?.reason === undefined ? {} : { smokeReason: smoke.reason }),
    calls,
    toolCalls: sum(charges, ({ toolCalls }) => toolCalls.length),
    inputTokens,
    outputTokens,
    filesSent: sum(grades, ({ filesSent }) => filesSent.length),
    costs: prices.map(({ name }, index) => ({
      model: name,
      noCacheUsd: billed(charges, index, "noCacheUsd"),
      withCacheUsd: billed(charges, index, "withCacheUsd"),
    })),
  };
}

function costs(
  charges: readonly Charge[],
  trials: number,
  stepsPassed: number,
  { prices }: Accounting,
): Cost[] {
  const ofSteps = charges.filter(({ isHelper }) => !isHelper);
  const ofHelpers = charges.filter(({ isHelper }) => isHelper);
  return prices.map(({ name, model }, index) => {
    const mean = (some: readonly Charge[], field: keyof Bill): number => billed(some, index, field) / trials;
    const withCacheUsd = mean(charges, "withCacheUsd");
    return {
      model: name,
      noCacheUsd: mean(charges, "noCacheUsd"),
      withCacheUsd,
      cacheReadTokens: mean(charges, "cacheReadTokens"),
      problem: charges.map(({ problems }) => problems[index]).find(Boolean) ?? null,
      ...(name === OWN_PRICE && {
        models: [...new Set(ofSteps.map(({ namedModel }) => namedModel ?? model))],
      }),
      perPassedStepUsd: stepsPassed > 0 ? withCacheUsd / stepsPassed : null,
      breakdown: {
        freshUsd: mean(ofSteps, "freshUsd"),
        cacheWriteUsd: mean(ofSteps, "cacheWriteUsd"),
        cacheReadUsd: mean(ofSteps, "cacheReadUsd"),
        outputUsd: mean(ofSteps, "outputUsd"),
        helperUsd: mean(ofHelpers, "withCacheUsd"),
      },
    };
  });
}

export function variantOf(
  { program, ...strategy }: Accounting["header"]["strategies"][number],
  armTrials: readonly ArmTrial[],
  accounting: Accounting,
  isSample: boolean,
): Variant {
  const { scenario } = accounting.header;
  const charges = armTrials.flatMap((armTrial) => armTrial.charges);
  const trials = armTrials.map((armTrial) => trialResult(armTrial, accounting));
  const counts = tokenCounts(charges, trials.length);
  const stepsTotal = scenario.stepIds.length;
  const stepsPassed = sum(trials, (trial) => trial.stepsPassed) / trials.length;
  const smokePassed = scenario.hasSmoke ? trials.every((trial) => trial.smokePassed) : null;
  const toolCalls = toolCallsByName(charges, trials.length);
  const offered = new Set(armTrials.flatMap(({ toolsOffered }) => toolsOffered));
  const steps = armTrials.flatMap(stepResults);
  const outcomesOf = (id: string): number =>
    new Set(steps.filter((step) => step.id === id).map(({ passed }) => passed)).size;
  return {
    ...strategy,
    ...(program?.version && { agentVersion: program.version }),
    ...counts,
    firstRequestTokens: charges.find(({ isHelper }) => !isHelper)?.inputTokens ?? 0,
    dropsContext: armTrials.some(({ dropped }) => Object.values(dropped).includes(true)),
    idleParts: idlePartsOf(strategy, armTrials),
    // Of two entries for one tool, the later stands.
    longestResults: Object.fromEntries(
      armTrials.flatMap(({ longestResults }) => [...longestResults]).sort(([, a], [, b]) => a - b),
    ),
    toolCalls,
    unusedTools: [...offered].filter((name) => !Object.hasOwn(toolCalls, name)),
    flippedSteps: scenario.stepIds.filter((id) => outcomesOf(id) > 1),
    totalTokens: counts.inputTokens + counts.outputTokens,
    outputCountedLocally: charges.some((charge) => charge.outputCountedLocally),
    stepsPassed,
    stepsTotal,
    passRate: stepsPassed / stepsTotal,
    passRateInterval:
      (isSample && passRateInterval(trials.map((trial) => trial.stepsPassed / stepsTotal))) || null,
    smokePassed,
    passed: stepsPassed === stepsTotal && smokePassed !== false,
    costs: costs(charges, trials.length, stepsPassed, accounting),
    billed: meanBilled(
      charges.map(({ paid }) => paid),
      trials.length,
    ),
    trials,
    steps,
  };
}

export const hasOverflowed = ({ steps }: Variant): boolean => steps.some(({ overflow }) => overflow);

export const toolCallsOf = ({ toolCalls }: Variant): number => sum(Object.values(toolCalls));

export const hasLoops = (variants: readonly Variant[]): boolean =>
  variants.some(({ agent }) => agent !== "one-shot");
