import { expect, test } from "vitest";
import { analyzeFiles, claudeLines } from "./synthetic-logs.ts";

const subagentsOn = async (models: string[], price?: string[]) =>
  (
    await analyzeFiles(
      {
        "s.jsonl": claudeLines([{ input: 100_000, output: 0, model: "claude-opus-5-5" }]),
        ...Object.fromEntries(
          models.map((model, at) => [
            `s/subagents/agent-${at}.jsonl`,
            claudeLines([{ input: 100_000, output: 0, model, hour: true }], `sub${at}`),
          ]),
        ),
      },
      { price },
    )
  ).subagents;

test("subagents are priced at the class below their own, those that were cheaper still included", async () => {
  // An hour's write costs $8 a million on Opus, $2 on Haiku 4.5 and $4 on Sonnet.
  expect(await subagentsOn(["claude-opus-5-5", "claude-haiku-4-5"])).toMatchObject([
    {
      usd: expect.closeTo(1, 9),
      sharePct: expect.closeTo(100 / 1.5, 6),
      cheaper: { model: "claude-sonnet-5-6", usd: expect.closeTo(0.8, 9) },
    },
  ]);
  expect((await subagentsOn(["claude-fable-5-1"]))[0].cheaper.paste[0].text).toContain('"opus"');
});

test("no cheaper model is named below the last class, or under --price, and no subagents give no entry", async () => {
  expect(await subagentsOn(["claude-haiku-4-5"])).toMatchObject([{ cheaper: null }]);
  expect(await subagentsOn(["claude-opus-5-5"], ["claude-opus-4-6"])).toMatchObject([{ cheaper: null }]);
  expect(await subagentsOn([])).toEqual([]);
});
