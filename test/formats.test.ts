import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../src/core/package-path.ts";
import { report } from "../src/index.ts";
import { loadScenario } from "../src/scenarios/load.ts";
import { folderWith, runQuietly } from "./support/workspace.ts";

const FORMATS = packagePath("test/fixtures/formats");

describe.each(readdirSync(FORMATS))("files saved in format %s", (version) => {
  const folder = join(FORMATS, version);
  // Sentences may be reworded, and an offline run no longer gives an interval, as it samples nothing.
  const { conclusion, notes, ...saved } = JSON.parse(
    readFileSync(join(folder, "results.json"), "utf8"),
    (key, value) => (key === "passRateInterval" ? null : value),
  );
  // `cheapest` names the advised strategy, so never one that did worse than the baseline.
  for (const each of saved.cheapest) each.variant = each.atParity;
  for (const each of saved.recommendation ?? []) each.reason = expect.any(String);

  test("the journal still gives every field of its results", async () => {
    expect(await report(folder, { resultsDir: folderWith() })).toMatchObject(saved);
  });

  test("the journal replays, to the same tokens and grades", async () => {
    const scenario = join(folder, "scenario.yaml");
    const { results } = await runQuietly({ provider: "replay", from: folder, scenario, allowCommands: true });
    const figures = ({ variants }) =>
      variants.map(({ totalTokens, stepsPassed }) => [totalTokens, stepsPassed]);
    expect(figures(results)).toEqual(figures(saved));
  });

  test("the scenario still loads, as the one that the journal ran", () => {
    const { scenario } = JSON.parse(readFileSync(join(folder, "journal.jsonl"), "utf8").split("\n")[0]);
    const { name, stepsHash, repoHash } = loadScenario(join(folder, "scenario.yaml"));
    expect(scenario).toMatchObject({ name, stepsHash, repoHash });
  });
});

test("a real run with the earlier prompt reports its recorded grades, and a replay passes its two right answers", async () => {
  const from = join(FORMATS, "v2/published-run");
  const figures = ({ variants }) =>
    variants.map(({ totalTokens, costs }) => [
      totalTokens,
      costs.map(({ withCacheUsd }) => withCacheUsd.toFixed(9)),
    ]);
  const causes = ({ variants }) => variants.flatMap(({ steps }) => steps.flatMap(({ cause }) => cause ?? []));
  const saved = JSON.parse(readFileSync(join(from, "results.json"), "utf8"));
  const reported = await report(from, { resultsDir: folderWith() });
  const { results: replayed } = await runQuietly({ provider: "replay", from });
  expect([figures(reported), figures(replayed)]).toEqual([figures(saved), figures(saved)]);
  expect([causes(reported).length, causes(replayed).length]).toEqual([20, 18]);
  expect(causes(reported).filter((cause) => /unreadable|cut-off/.test(cause))).toHaveLength(9);
});
