import { expect, test } from "vitest";
import { offlineGrid } from "../../scripts/offline-grid.ts";
import { folderWith, runQuietly } from "../support/workspace.ts";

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
