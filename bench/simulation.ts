import { pathToFileURL } from "node:url";
import { passRateInterval, savingInterval } from "../src/accounting/statistics/intervals.ts";
import { type Random, seededRandom } from "../src/accounting/statistics/random.ts";
import { median } from "../src/accounting/statistics/sample.ts";
import { judgeCostIncrease, judgeUnpairedShares } from "../src/accounting/statistics/unpaired.ts";
import { judge, type Verdict } from "../src/accounting/statistics/verdict.ts";
import type { Comparison, Suite } from "./measure.ts";
import { simulateHalves } from "./random-halves.ts";

const EXPERIMENTS = 2000;
const STEPS = 6;
const STEP_CORRELATION = 0.3;
const MAX_TRIALS = 300;
const ALPHA = 0.05;
const MARGIN = 0.1;
const MAX_INCREASE = 0.05;

/** Draws one trial's figure for one arm. */
type Arm = (random: Random) => number;

/** Shares of steps passed, by Pólya's urn: each pass makes the trial's later steps likelier to pass. */
function passing(rate: number, correlation = STEP_CORRELATION): Arm {
  const weight = 1 / correlation - 1;
  return (random) => {
    let passed = 0;
    for (let step = 0; step < STEPS; step++) {
      if (random() < (rate * weight + passed) / (weight + step)) passed += 1;
    }
    return passed / STEPS;
  };
}

function allOrNothing(rate: number): Arm {
  return (random) => (random() < rate ? 1 : 0);
}

function collapsing(arm: Arm): Arm {
  return (random) => (random() < 0.1 ? 0 : arm(random));
}

/** Costs with a mean of 1. */
function lognormal(sigma: number): Arm {
  return (random) => {
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    return Math.exp(sigma * normal - sigma ** 2 / 2);
  };
}

function scaled(factor: number, arm: Arm): Arm {
  return (random) => factor * arm(random);
}

const draw = (arm: Arm, trials: number, random: Random): number[] =>
  Array.from({ length: trials }, () => arm(random));

function repeat<T>(experiment: (random: Random) => T): T[] {
  const random = seededRandom(1);
  return Array.from({ length: EXPERIMENTS }, () => experiment(random));
}

const shareOf = <T>(outcomes: readonly T[], wanted: T): number =>
  outcomes.filter((outcome) => outcome === wanted).length / outcomes.length;

interface Pair {
  readonly baseline: Arm;
  readonly variant: Arm;
  readonly margin?: number;
}

const pair = (baseline: number, variant: number): Pair => ({
  baseline: passing(baseline),
  variant: passing(variant),
});

export const EQUAL = {
  "Equal at 100%": pair(1, 1),
  "Equal at 90%": pair(0.9, 0.9),
  "Equal at 80%": pair(0.8, 0.8),
  "Equal at 50%": pair(0.5, 0.5),
} satisfies Record<string, Pair>;

/** The variant is worse by exactly the margin, so `pass` and `fail` are both wrong. */
export const AT_MARGIN = {
  "100% against 90%": pair(1, 0.9),
  "80% against 70%": pair(0.8, 0.7),
  "50% against 40%": pair(0.5, 0.4),
  "100%; a tenth of the variant's trials fail outright": { ...pair(1, 1), variant: allOrNothing(0.9) },
  "90%; a tenth of the variant's trials fail outright": {
    baseline: passing(0.9),
    variant: collapsing(passing(0.8 / 0.9)),
  },
  "Equal at 80%, margin 0": { ...pair(0.8, 0.8), margin: 0 },
} satisfies Record<string, Pair>;

export const HALVED = {
  "100% against 50%": pair(1, 0.5),
  "100% against 50%, all or nothing": { baseline: passing(1), variant: allOrNothing(0.5) },
  "90% against 45%": pair(0.9, 0.45),
} satisfies Record<string, Pair>;

/** Runs trials as `--trials auto` does, and gives those up to the verdict. */
function runUntilClear(
  { baseline, variant, margin = MARGIN }: Pair,
  maxTrials: number,
  random: Random,
): { verdict: Verdict; trials: number; shares: number[] } {
  const shares = draw(variant, maxTrials, random);
  const differences = shares.map((share) => share - baseline(random));
  const { verdict, decidedAtTrial } = judge(differences, { margin, alpha: ALPHA });
  return { verdict, trials: decidedAtTrial ?? Infinity, shares: shares.slice(0, decidedAtTrial) };
}

export function simulateVerdicts(arms: Pair): { pass: number; fail: number; medianTrials: number } {
  const runs = repeat((random) => runUntilClear(arms, MAX_TRIALS, random));
  return { ...rates(runs.map((run) => run.verdict)), medianTrials: median(runs.map((run) => run.trials)) };
}

function rates(verdicts: readonly Verdict[]): { pass: number; fail: number } {
  return { pass: shareOf(verdicts, "pass"), fail: shareOf(verdicts, "fail") };
}

/** A fixed number of trials, or as many as the verdict takes, up to 100. */
type Length = number | "auto";

const covers = (interval: readonly [number, number] | undefined, truth: number): boolean =>
  interval !== undefined && interval[0] <= truth && truth <= interval[1];

export const PASS_RATES = {
  "Pass rate 50%": { rate: 0.5, variant: passing(0.5) },
  "Pass rate 90%": { rate: 0.9, variant: passing(0.9) },
  "Pass rate 90%, all or nothing": { rate: 0.9, variant: allOrNothing(0.9) },
};

export function passRateCoverage({ rate, variant }: { rate: number; variant: Arm }, length: Length): number {
  const sample = (random: Random): number[] =>
    length === "auto"
      ? runUntilClear({ baseline: passing(0.9), variant }, 100, random).shares
      : draw(variant, length, random);
  return shareOf(
    repeat((random) => covers(passRateInterval(sample(random)), rate)),
    true,
  );
}

/** Costs with a mean of 1. A variant's may depend on the share of steps that it passed, which averages 0.8. */
interface Costs {
  readonly baseline: Arm;
  readonly variant: (random: Random, share: number) => number;
}

export const COSTS = {
  "Saving, both costs lognormal (σ 0.1)": { baseline: lognormal(0.1), variant: lognormal(0.1) },
  "Saving, both costs lognormal (σ 1)": { baseline: lognormal(1), variant: lognormal(1) },
  "Saving, only the variant's skewed (σ 0.5)": { baseline: lognormal(0.05), variant: lognormal(0.5) },
  "Saving, failed steps cost more": {
    baseline: lognormal(0.05),
    variant: (random, share) => (lognormal(0.1)(random) * (2 - share)) / 1.2,
  },
} satisfies Record<string, Costs>;

/** The known limit: a short run often holds no dear trial, and nothing in it hints at one. */
const RARE_SPIKE: Costs = {
  baseline: lognormal(0.05),
  variant: (random) => (lognormal(0.05)(random) * (random() < 0.1 ? 3 : 1)) / 1.2,
};

export function savingCoverage(costs: Costs, length: Length): number {
  const arms = EQUAL["Equal at 80%"];
  const covered = repeat((random) => {
    const shares =
      length === "auto" ? runUntilClear(arms, 100, random).shares : draw(arms.variant, length, random);
    const variant = shares.map((share) => 0.4 * costs.variant(random, share));
    return covers(savingInterval(draw(costs.baseline, shares.length, random), variant), 60);
  });
  return shareOf(covered, true);
}

/** Draws two saved runs of a given length and judges them as `compare` does. */
type Gate = (trials: number, random: Random) => Verdict;

function stepsGate({ baseline, variant }: Pair): Gate {
  const test = { margin: MARGIN, alpha: ALPHA };
  return (trials, random) =>
    judgeUnpairedShares(draw(baseline, trials, random), draw(variant, trials, random), test);
}

function costGate(base: Arm, next: Arm): Gate {
  const test = { maxIncrease: MAX_INCREASE, alpha: ALPHA };
  return (trials, random) => judgeCostIncrease(draw(base, trials, random), draw(next, trials, random), test);
}

export const GATES = {
  "Steps: equal at 100%": stepsGate(pair(1, 1)),
  "Steps: equal at 90%": stepsGate(pair(0.9, 0.9)),
  "Steps: 100% to 50%": stepsGate(pair(1, 0.5)),
  "Steps: 100% to 20%": stepsGate(pair(1, 0.2)),
  "Cost: equal (σ 0.02)": costGate(lognormal(0.02), lognormal(0.02)),
  "Cost: up 50% (σ 0.1)": costGate(lognormal(0.1), scaled(1.5, lognormal(0.1))),
} satisfies Record<string, Gate>;

export const GATES_AT_LIMIT = {
  "Steps at the margin: 80% to 70%": stepsGate(pair(0.8, 0.7)),
  "Steps at the margin: 100% to 90%, all or nothing": stepsGate({
    ...pair(1, 1),
    variant: allOrNothing(0.9),
  }),
  "Steps at the margin: 60% to 50%, all or nothing": stepsGate({
    baseline: allOrNothing(0.6),
    variant: allOrNothing(0.5),
  }),
  "Cost at the limit (σ 0.1)": costGate(lognormal(0.1), scaled(1 + MAX_INCREASE, lognormal(0.1))),
  "Cost at the limit, only the new run skewed (σ 0.5)": costGate(
    lognormal(0.05),
    scaled(1 + MAX_INCREASE, lognormal(0.5)),
  ),
} satisfies Record<string, Gate>;

export const simulateGate = (gate: Gate, trials: number): { pass: number; fail: number } =>
  rates(repeat((random) => gate(trials, random)));

/** 5% plus two standard errors of a rate measured over this many experiments. */
export const ERROR_LIMIT = ALPHA + 2 * Math.sqrt((ALPHA * (1 - ALPHA)) / EXPERIMENTS);
const LENGTHS: readonly Length[] = [3, 5, 10, 30, "auto"];
const GATE_LENGTHS: readonly number[] = [5, 10, 30, 100];

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export const suite: Suite = async () => {
  const worst = (cases: Record<string, Pair>, figure: "pass" | "fail" | "medianTrials"): number =>
    Math.max(...Object.values(cases).map((arms) => simulateVerdicts(arms)[figure]));
  const missed = [
    ...Object.values(PASS_RATES).flatMap((arm) => LENGTHS.map((length) => 1 - passRateCoverage(arm, length))),
    ...Object.values(COSTS).flatMap((costs) => LENGTHS.map((length) => 1 - savingCoverage(costs, length))),
  ];
  const errorRates = [
    ["false pass at the margin", worst(AT_MARGIN, "pass")],
    ["false fail for equal arms", worst(EQUAL, "fail")],
    ["intervals that miss, rare cost spikes aside", Math.max(...missed)],
  ] as const;
  const lengths = [
    ["two arms that always pass", simulateVerdicts(EQUAL["Equal at 100%"]).medianTrials, 45],
    ["an arm that loses half its steps", worst(HALVED, "medianTrials"), 16],
  ] as const;
  const row = (name: string, ours: string, target: string, met: boolean): Comparison => ({
    name: `Simulated: ${name}`,
    ours,
    peer: "none",
    result: ours,
    target,
    met,
  });
  const { falseVerdicts, falseAnswers, falseSettings, found, answered } = await simulateHalves(
    200,
    process.env.TOKEN_BENCH_CLAUDE_LOGS,
  );
  return [
    row("a verdict on random halves of logs", percent(falseVerdicts), "at most 15%", falseVerdicts <= 0.15),
    row("a cut of 30% found in one half", percent(found), "at least 80%", found >= 0.8),
    row("lower or higher on random halves", percent(falseAnswers), "at most 15%", falseAnswers <= 0.15),
    row("a setting seen in random halves", percent(falseSettings), "at most 1%", falseSettings <= 0.01),
    row("lower, after a cut of 60%", percent(answered), "at least 80%", answered >= 0.8),
    ...errorRates.map(([name, rate]) => row(name, percent(rate), "at most 5% ± 1", rate <= ERROR_LIMIT)),
    ...lengths.map(([name, trials, most]) =>
      row(name, `${trials} trials`, `at most ${most}`, trials <= most),
    ),
  ];
};

function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(header), `|---|${"--:|".repeat(header.length - 1)}`, ...rows.map(line)].join("\n");
}

function docsTables(): string[] {
  const verdicts = Object.entries({ ...EQUAL, ...HALVED, ...AT_MARGIN }).map(([name, arms]) => {
    const { pass, fail, medianTrials } = simulateVerdicts(arms);
    const trials = medianTrials > MAX_TRIALS ? `over ${MAX_TRIALS}` : `${medianTrials}`;
    return [name in AT_MARGIN ? `At the margin: ${name}` : name, percent(pass), percent(fail), trials];
  });
  const passRates = Object.entries(PASS_RATES).map(([name, arm]) => [
    name,
    ...LENGTHS.map((length) => percent(passRateCoverage(arm, length))),
  ]);
  const savings = Object.entries({ ...COSTS, "Saving, one trial in ten costs triple": RARE_SPIKE }).map(
    ([name, costs]) => [name, ...LENGTHS.map((length) => percent(savingCoverage(costs, length)))],
  );
  const gates = Object.entries({ ...GATES, ...GATES_AT_LIMIT }).map(([name, gate]) => [
    name,
    ...GATE_LENGTHS.map((trials) => simulateGate(gate, trials)).map(
      ({ pass, fail }) => `${percent(pass)} / ${percent(fail)}`,
    ),
  ]);
  const heading = (length: Length): string => (length === "auto" ? "`auto`" : `${length} trials`);
  return [
    markdownTable(["Baseline and variant", "`pass`", "`fail`", "Median trials"], verdicts),
    markdownTable(["Coverage", ...LENGTHS.map(heading)], [...passRates, ...savings]),
    markdownTable(["`pass` / `fail`", ...GATE_LENGTHS.map(heading)], gates),
  ];
}

if (process.argv[1] !== undefined && import.meta.url === pathToFileURL(process.argv[1]).href) {
  console.log(docsTables().join("\n\n"));
}
