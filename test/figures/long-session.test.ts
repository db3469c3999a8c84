import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { offlineGrid } from "../../scripts/offline-grid.ts";
import { validated } from "../support/validate.ts";
import { folderWith, runQuietly, runWithReports } from "../support/workspace.ts";

test("offline, append-only passes every step, while no history and a starved search each lose some, by name", async () => {
  const strategy = ["append-only", "history=none", "select=search:200"];
  const [fair, ...lossy] = (await runQuietly({ scenario: "long-session", strategy })).results.variants;
  expect(fair.passed).toBe(true);
  for (const { steps } of lossy) {
    expect(steps.find(({ passed }) => !passed)).toMatchObject({
      needsMet: false,
      missingNeeds: expect.arrayContaining([expect.any(String)]),
    });
  }
});

test.each(["gpt-4o-mini", "claude-haiku-4.5"])(
  "at %s, cache-aware:4 costs at most 1.05 times the cheaper of full and mask:4",
  async (price) => {
    const strategy = ["search:2000", "changed"].flatMap((select) =>
      ["full", "mask:4", "cache-aware:4"].map(
        (history) => `select=${select},history=${history},layout=stable`,
      ),
    );
    const usd = (
      await offlineGrid({ scenario: "long-session", strategy, price: [price], resultsDir: folderWith() })
    ).variants.map(({ costs }) => costs[0].withCacheUsd);
    for (const [full, mask, aware] of [usd.slice(0, 3), usd.slice(3)])
      expect(aware).toBeLessThanOrEqual(1.05 * Math.min(full, mask));
  },
);

test("where the first steps rank two whole arms otherwise than their totals, the totals name the winner", async () => {
  const { results, folder } = await runWithReports({
    scenario: "long-session",
    contextWindow: 20_000,
    price: ["gpt-4o-mini", "claude-haiku-4.5"],
  });
  expect(results.cheapest.map(({ variant }) => variant)).toEqual(
    results.recommendation.map(({ variant }) => variant),
  );
  expect(results.cheapest[1].variant).toBe("optimized");
  const [header, baseline, optimized] = readFileSync(join(folder, "results.csv"), "utf8").split("\r\n");
  const cell = (row: string, name: string) => row.split(",")[header.split(",").indexOf(name)];
  expect([cell(baseline, "overflow"), cell(optimized, "steps_compared")]).toEqual(["true", "6"]);
});

test("long-session is valid", async () => {
  const { steps, smoke, valid } = await validated("long-session");
  expect([steps.flatMap(({ problems }) => problems), smoke, valid]).toEqual([[], { problems: [] }, true]);
});
