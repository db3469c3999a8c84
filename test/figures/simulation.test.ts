import { expect, test } from "vitest";
import {
  AT_MARGIN,
  COSTS,
  EQUAL,
  ERROR_LIMIT,
  GATES,
  GATES_AT_LIMIT,
  HALVED,
  PASS_RATES,
  passRateCoverage,
  savingCoverage,
  simulateGate,
  simulateVerdicts,
} from "../../bench/simulation.ts";

const LENGTHS = [3, 10, "auto"] as const;

test.each(Object.entries(AT_MARGIN))(
  "at the margin, each verdict comes at most one time in twenty: %s",
  (_, arms) => {
    const { pass, fail } = simulateVerdicts(arms);
    expect(pass).toBeLessThanOrEqual(0.05);
    expect(fail).toBeLessThanOrEqual(0.05);
  },
);

test.each(Object.entries(EQUAL))("equal arms mostly pass and rarely fail: %s", (_, arms) => {
  const { pass, fail } = simulateVerdicts(arms);
  expect(pass).toBeGreaterThan(0.8);
  expect(fail).toBeLessThanOrEqual(0.05);
});

test("two arms that always pass are settled within 45 trials, and not before 29", () => {
  const { medianTrials } = simulateVerdicts(EQUAL["Equal at 100%"]);
  expect(medianTrials).toBeGreaterThanOrEqual(29);
  expect(medianTrials).toBeLessThanOrEqual(45);
});

test.each(Object.entries(HALVED))(
  "an arm that loses half its steps fails in a median of 16: %s",
  (_, arms) => {
    const { fail, medianTrials } = simulateVerdicts(arms);
    expect(fail).toBeGreaterThan(0.99);
    expect(medianTrials).toBeLessThanOrEqual(16);
  },
);

test.each(Object.entries(PASS_RATES))(
  "the interval covers, also where the verdict stops the run: %s",
  (_, arm) => {
    for (const length of LENGTHS) expect(passRateCoverage(arm, length)).toBeGreaterThanOrEqual(0.95);
  },
);

test.each(Object.entries(COSTS))(
  "the interval covers, also where the verdict stops the run: %s",
  (_, costs) => {
    for (const length of LENGTHS) expect(savingCoverage(costs, length)).toBeGreaterThanOrEqual(0.95);
  },
);

test.each(Object.entries(GATES_AT_LIMIT))("the unpaired tests keep their error rates: %s", (_, gate) => {
  for (const trials of [5, 30]) {
    const { pass, fail } = simulateGate(gate, trials);
    expect(Math.max(pass, fail)).toBeLessThanOrEqual(ERROR_LIMIT);
  }
});

test("five unpaired trials usually catch a blatant drop or rise", () => {
  expect(simulateGate(GATES["Steps: 100% to 20%"], 5).fail).toBeGreaterThan(0.8);
  expect(simulateGate(GATES["Cost: up 50% (σ 0.1)"], 5).fail).toBeGreaterThan(0.95);
});
