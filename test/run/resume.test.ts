import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/core/file-text.ts";
import { report } from "../../src/index.ts";
import { journalPath } from "../../src/journal/folders.ts";
import { perfectModel } from "../support/perfect-model.ts";
import { folderWith, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const strategy = ["naive", "select=search:200,history=summary:30"];

/** A model whose replies depend on the seed and the request alone. */
async function seededModel(scenario: string) {
  const perfect = perfectModel(scenario);
  return serve((request) =>
    (Number(request.body.seed) + request.messages.length) % 3 === 0 ? "ANSWER: 0" : perfect(request),
  );
}

describe("resuming", () => {
  test("from a journal cut at any byte repeats no finished call, and gives the unbroken run's figures", async () => {
    const scenario = quizScenario();
    const { options, requests } = await seededModel(scenario);
    const { results, folder, resultsDir } = await runQuietly({ ...options, scenario, strategy, trials: 2 });
    const whole = readFileSync(journalPath(folder), "utf8");
    const cuts = fc.integer({ min: whole.indexOf('{"type":"attempt"'), max: whole.length - 1 });

    for (const cut of fc.sample(cuts, { seed: 1, numRuns: 8 })) {
      const kept = whole.slice(0, cut);
      writeFileSync(journalPath(folder), kept);
      const before = requests.length;
      const resumed = await runQuietly({ resume: true, resultsDir });
      expect(resumed.results).toEqual(results);
      expect(requests.length - before).toBe(
        results.run.callsMade - (kept.match(/"durationMs":\d+,"sum":"\w+"}/g)?.length ?? 0),
      );
    }
  });

  test("with more trials uses new seeds, and equals a run that had them from the start", async () => {
    const scenario = quizScenario();
    const { options, requests } = await seededModel(scenario);
    const { resultsDir } = await runQuietly({ ...options, scenario, strategy, trials: 2, seed: 10 });
    const before = requests.length;
    const extended = await runQuietly({ resume: true, resultsDir, trials: 3 });
    expect(new Set(requests.slice(before).map(({ body }) => body.seed))).toEqual(new Set([12]));
    const direct = await runQuietly({ ...options, scenario, strategy, trials: 3, seed: 10 });
    expect(extended.results.variants).toEqual(direct.results.variants);
  });

  test.each([
    { temperature: 0.9 },
    { model: "other" },
    { strategy: ["naive"] },
    { provider: "ollama" },
    { trials: 1 },
  ])("refuses a change to %j", async (change) => {
    const { resultsDir } = await runQuietly({ scenario: quizScenario(), trials: 2 });
    await expect(runQuietly({ resume: true, resultsDir, ...change })).rejects.toThrow(/^Cannot resume/);
  });

  test("a run that was killed before it saved anything starts it", async () => {
    const { results } = await runQuietly({ resume: true, provider: "offline", scenario: quizScenario() });
    expect(results.run).toMatchObject({ complete: true, trials: 1 });
  });

  test("refuses a changed repo", async () => {
    const scenario = quizScenario();
    const { resultsDir } = await runQuietly({ scenario });
    writeFileSync(join(dirname(scenario), "repo/alpha.py"), "ALPHA = 12\n");
    await expect(runQuietly({ resume: true, resultsDir, trials: 2 })).rejects.toThrow(/repo has changed/);
  });

  test("works on a journal that was saved again as UTF-16 with CRLF", async () => {
    const { folder, resultsDir } = await runQuietly({ scenario: quizScenario() });
    const text = readFileSync(journalPath(folder), "utf8");
    writeFileSync(journalPath(folder), encodeText(text, { encoding: "utf-16le", bom: true, eol: "\r\n" }));
    expect((await runQuietly({ resume: true, resultsDir, trials: 2 })).results.run.trials).toBe(2);
  });
});

describe("replaying", () => {
  test("gives the same figures with no call", async () => {
    const scenario = quizScenario();
    const { options, requests } = await seededModel(scenario);
    const original = await runQuietly({ ...options, scenario, strategy, trials: 3 });
    const before = requests.length;
    const { results } = await runQuietly({ provider: "replay", from: original.resultsDir });
    expect([results.variants, results.savings, requests.length]).toEqual([
      original.results.variants,
      original.results.savings,
      before,
    ]);
  });

  test("grades again, and stops where a prompt differs", async () => {
    const scenario = quizScenario();
    const { resultsDir: from } = await runQuietly({ scenario });
    const edit = (was: string, is: string) =>
      writeFileSync(scenario, readFileSync(scenario, "utf8").replace(was, is));
    edit("equals: 11", "equals: 12");
    expect((await runQuietly({ provider: "replay", from })).results.variants[0].stepsPassed).toBe(3);
    edit("What is BRAVO?", "And BRAVO?");
    expect((await runQuietly({ provider: "replay", from })).stoppedBecause).toMatch(
      /prompt differs.*step bravo/,
    );
  });
});

describe("shards", () => {
  test("merge, in any order, into the figures of one run", async () => {
    const scenario = quizScenario();
    const settings = { ...(await seededModel(scenario)).options, scenario, strategy, trials: 7 };
    const { results } = await runQuietly(settings);
    const shards = await Promise.all(
      [2, 3, 1].map((index) => runQuietly({ ...settings, shard: { index, count: 3 } })),
    );
    const merged = await report(
      shards.map(({ resultsDir }) => resultsDir),
      { resultsDir: folderWith() },
    );
    expect([merged.variants, merged.savings, merged.run.complete]).toEqual([
      results.variants,
      results.savings,
      true,
    ]);
  });

  test("are saved as one run, which then reports the same", async () => {
    const [scenario, resultsDir] = [quizScenario(), folderWith()];
    const shards = await Promise.all(
      [1, 2].map((index) => runQuietly({ scenario, trials: 3, shard: { index, count: 2 } })),
    );
    const merged = await report(
      shards.map(({ folder }) => folder),
      { resultsDir },
    );
    expect(await report(resultsDir, { resultsDir })).toEqual(merged);
    expect((await runQuietly({ resume: true, resultsDir, trials: 4 })).results.run.trials).toBe(4);
  });

  test("are refused where they overlap or differ, and flagged where one is missing", async () => {
    const scenario = quizScenario();
    const shard = async (index: number, seed = 1) =>
      (await runQuietly({ scenario, trials: 3, seed, shard: { index, count: 3 } })).resultsDir;
    const merge = (...folders: string[]) => report(folders, { resultsDir: folderWith() });
    const first = await shard(1);
    await expect(merge(first, await shard(1))).rejects.toThrow(/overlap/);
    await expect(merge(first, await shard(2, 5))).rejects.toThrow(/differ in seed/);
    expect((await merge(first, await shard(2))).notes.join()).toContain("shard 3 of 3 is missing");
  });
});

test("a damaged line in the middle of a journal is named, and a newer format is not guessed at", async () => {
  const { folder } = await runQuietly({ scenario: quizScenario() });
  const text = readFileSync(journalPath(folder), "utf8");
  const reportOn = (journal: string) =>
    report(folderWith({ "journal.jsonl": journal }), { resultsDir: folderWith() });
  await expect(reportOn(text.replace('{"type":"attempt"', "{oops"))).rejects.toThrow(
    /journal\.jsonl:3: .*not JSON/,
  );
  await expect(reportOn(text.replace(/^\{"type":"call".*\n/m, ""))).rejects.toThrow(
    /journal\.jsonl:7: .*the one before it is missing/,
  );
  await expect(reportOn(text.replace('"version":2', '"version":3'))).rejects.toThrow(/newer release/);
});
