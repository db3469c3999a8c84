import { expect, test } from "vitest";
import { analyze, run } from "../../src/index.ts";
import { folderWith } from "../support/workspace.ts";

test("a native run's journal gives its own totals, and predicts the live mask:4 arm within 15%", async () => {
  const resultsDir = folderWith();
  const { variants } = await run({
    provider: "offline",
    scenario: "long-session",
    agent: "tools",
    strategy: ["native", "history=mask:4"],
    resultsDir,
  });
  const [native, live] = variants;
  for (const [index, { model }] of native.costs.entries()) {
    const { sessions } = await analyze({ paths: [resultsDir], strategy: ["mask:4"], price: [model] });
    expect(sessions.map(({ simulated }) => simulated.inputTokens)).toEqual([
      native.inputTokens,
      live.inputTokens,
    ]);
    expect(Math.abs(sessions[0].whatIf[0].usdWithRereads / live.costs[index].withCacheUsd - 1)).toBeLessThan(
      0.15,
    );
  }
}, 240_000);
