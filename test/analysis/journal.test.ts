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
const whatIfIn = ({ whatIf }, name: string) => whatIf.find(({ strategy }) => strategy === name);

const TOOLS_RUN = "offline-long-session-tools";
const analyses = new Map<string, ReturnType<typeof analyzeLogs>>();

/** Once for each run and price. */
function analyzeRun(run: string, price: string) {
  const strategy = ["full", IDLE_PART, ...(run === TOOLS_RUN ? ["mask:2", "mask:4"] : [])];
  const paths = [join(RUNS, run, "journal.jsonl")];
  if (!analyses.has(run + price)) analyses.set(run + price, analyzeLogs({ paths, strategy, price: [price] }));
  return analyses.get(run + price);
}

const offlineRuns = readdirSync(RUNS).filter((name) => name.startsWith("offline-"));

test.each(offlineRuns.flatMap((run) => variantsOf(run)[0].costs.map(({ model }) => [run, model])))(
  "each arm of %s costs at %s what the run said, as simulated, as recorded, and under a part that changes nothing",
  async (run, price) => {
    const { sessions } = await analyzeRun(run, price);
    expect(
      sessions.map(({ simulated, simulatedUsd, whatIf }) => [
        simulated.inputTokens,
        simulatedUsd,
        ...whatIf.slice(0, 2).map(({ usd }) => usd),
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
    const masked = variantsOf(TOOLS_RUN).find(({ name }) =>
      name.includes("mask:"),
    ) as Results["variants"][number];
    const { sessions } = await analyzeRun(TOOLS_RUN, price);
    const error =
      whatIfIn(sessions[0], masked.name.replace("history=", "")).usdWithRereads / costOf(masked, price) - 1;
    expect(Math.abs(error)).toBeLessThan(0.25);
  },
);

/** What a run of `history=mask:4` cost beside the same native arm, by the command in docs/logs.md. */
const MASK_4 = {
  "gpt-4o-mini": { nativeUsd: 0.045631, maskedUsd: 0.031811 },
  "claude-haiku-4.5": { nativeUsd: 0.133279, maskedUsd: 0.206395 },
};

async function mask4Error(price: keyof typeof MASK_4): Promise<number> {
  const { sessions } = await analyzeRun(TOOLS_RUN, price);
  return whatIfIn(sessions[0], "mask:4").usdWithRereads / MASK_4[price].maskedUsd - 1;
}

test.each(PRICES)("mask:4 was measured beside the published native arm, at %s", (price) =>
  expect(costOf(variantsOf(TOOLS_RUN)[0], price)).toBeCloseTo(MASK_4[price].nativeUsd, 5),
);

test("the native arm's journal predicts the mask:4 arm within 15% at claude-haiku-4.5", async () =>
  expect(Math.abs(await mask4Error("claude-haiku-4.5"))).toBeLessThan(0.15));

// The masked arm makes six more requests to look things up, and no edit in the native arm's log shows that it would.
test.fails("the same at gpt-4o-mini, which is a known miss", async () =>
  expect(Math.abs(await mask4Error("gpt-4o-mini"))).toBeLessThan(0.15));

test("that miss is the one that docs/logs.md gives", async () =>
  expect(await mask4Error("gpt-4o-mini")).toBeCloseTo(-0.156, 3));
