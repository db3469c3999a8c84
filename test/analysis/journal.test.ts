import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Results } from "../../src/accounting/results/types.ts";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { packagePath } from "../../src/core/package-path.ts";

const RUNS = packagePath("results/published/runs");
const PRICES = ["gpt-4o-mini", "claude-haiku-4.5"];
/** Goes through the whole rewrite, and changes nothing. */
const IDLE_PART = "mask:1000";

const variantsOf = (run: string): Results["variants"] =>
  JSON.parse(readFileSync(join(RUNS, run, "results.json"), "utf8")).variants;
const costOf = ({ costs }: Results["variants"][number], price: string): number =>
  costs.find(({ model }) => model === price)?.withCacheUsd ?? Number.NaN;
const analyzeRun = (run: string, price: string, strategy: string[]) =>
  analyzeLogs({ paths: [join(RUNS, run, "journal.jsonl")], strategy, price: [price] });

const offlineRuns = readdirSync(RUNS).filter((name) => name.startsWith("offline-"));

test.each(offlineRuns.flatMap((run) => PRICES.map((price) => [run, price])))(
  "each arm of %s costs at %s what the run said, as simulated, as recorded, and under a part that changes nothing",
  async (run, price) => {
    const { sessions } = await analyzeRun(run, price, ["full", IDLE_PART]);
    expect(
      sessions.map(({ simulated, simulatedUsd, whatIf }) => [
        simulated.inputTokens,
        simulatedUsd,
        ...whatIf.map(({ usd }) => usd),
      ]),
    ).toEqual(
      variantsOf(run).map((variant) => [
        variant.inputTokens,
        ...Array(3).fill(expect.closeTo(costOf(variant, price), 8)),
      ]),
    );
  },
);

test.each(PRICES)(
  "the native arm's journal predicts the arm that masked within 25%, at %s",
  async (price) => {
    const run = "offline-long-session-tools";
    const masked = variantsOf(run).find(({ name }) => name.includes("mask:")) as Results["variants"][number];
    const { sessions } = await analyzeRun(run, price, [masked.name.replace("history=", "")]);
    const error = sessions[0].whatIf[0].usdWithRereads / costOf(masked, price) - 1;
    expect(Math.abs(error)).toBeLessThan(0.25);
  },
);
