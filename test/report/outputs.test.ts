import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../src/core/package-path.ts";
import { report } from "../../src/index.ts";
import { stepsCsv, variantsCsv } from "../../src/report/csv.ts";
import { renderRun } from "../../src/report/run/report.ts";
import { renderTable } from "../../src/report/table.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const widthOf = (text: string) => Math.max(...text.split("\n").map((line) => line.length));
const flat = (text: string) => text.replace(/\s+/g, " ");

describe("CSV", () => {
  test("keeps a formula as text and a loss as a plain negative number", async () => {
    const steps = QUIZ.steps.map((step, index) => ({
      ...step,
      id: ["=1+1", 'a,"b"', "@x", "-x"][index],
    }));
    const { results } = await runQuietly({
      scenario: quizScenario({ steps }),
      strategy: ["history=none", "naive"],
    });
    const rows = stepsCsv(results).split("\r\n");
    expect(rows.slice(1, 5).map((row) => row.slice("1,history=none,".length, row.indexOf(",true")))).toEqual([
      "'=1+1",
      '"a,""b"""',
      "'@x",
      "'-x",
    ]);
    expect(variantsCsv(results)).toMatch(/\r\nnaive,.*,true,-\d+\.\d+,/);
    expect(variantsCsv(results)).not.toMatch(/\de-\d/);
  });
});

describe("the terminal report", () => {
  test.each([100, 60, 36])("fits %i columns with long recipes and several trials", async (width) => {
    const { results } = await runQuietly({ scenario: quizScenario(), ablate: true, trials: 2 });
    for (const all of [false, true]) {
      const withoutFlags = renderRun(results, { width, all }).replace(
        /^(Run it with|Repeat this run): .*$/gm,
        "",
      );
      expect(widthOf(withoutFlags)).toBeLessThanOrEqual(width);
    }
  });

  test("an ablation's five arms fit one screen, with their savings", async () => {
    const scenario = quizScenario({}, { "repo/notes.txt": "word ".repeat(3000) });
    const { results } = await runQuietly({ scenario, ablate: true });
    const screen = renderRun(results, { width: 100 });
    expect(screen.split("\n").length).toBeLessThanOrEqual(40);
    for (const { totalPct, costNoCachePct, byPrice } of results.savings) {
      for (const percent of [totalPct, costNoCachePct, ...byPrice.map((each) => each.costWithCachePct)])
        expect(screen).toContain(`${Math.abs(percent).toFixed(1)}%`);
    }
  });

  test("two arms fit one screen however much fails, and --all has the rest", async () => {
    const steps = Array.from({ length: 30 }, (_, at) => ({ ...QUIZ.steps[at % 4], id: `step-${at}` }));
    const { results } = await runQuietly({
      scenario: quizScenario({ steps }),
      strategy: ["naive", "select=search:1"],
    });
    for (const width of [80, 100])
      expect(renderRun(results, { width }).split("\n").length).toBeLessThanOrEqual(40);
    expect(renderRun(results, { width: 80 })).toMatch(/failed step-0: .*--all shows \d+ more failures/s);
    expect(renderRun(results, { width: 80, all: true })).toMatch(/^select=search:1 +step-29 /m);
  });

  test("labels its figures, names what was lost, and gives the answer", async () => {
    const { results } = await runQuietly({
      scenario: quizScenario(),
      strategy: ["naive", "select=search:1"],
      price: ["gpt-4o-mini", "claude-haiku-4.5"],
    });
    const text = flat(renderRun(results, { width: 100 }));
    expect(text).toMatch(/no model is measured.*Projected cost with cache.* gpt-4o-mini claude-haiku-4.5/);
    expect(text).toContain('alpha: the strategy never sent "ALPHA = 11"');
    expect(text).toMatch(
      /At claude-haiku-4.5 prices, keep the baseline, naive\. It passed 4 of 4 .* under 4,096 tokens\. Run it with: --strategy naive /,
    );
    expect(text).toContain(
      "select=search:1: files: the definitions that the task's words lead to, up to 1 tokens",
    );
    expect(text).toMatch(/select=search:1 0\/4 .* failed more steps/);
  });

  test("marks an arm that failed more steps in the ablation and trials tables", async () => {
    const { results } = await runQuietly({
      scenario: quizScenario(),
      strategy: ["naive", "select=search:1,layout=stable"],
      ablate: true,
      trials: 2,
      price: ["gpt-4o-mini", "claude-opus-4.5"],
    });
    const [, ablation, trials] = flat(renderRun(results, { width: 200, all: true })).split(
      /What each technique|Across trials/,
    );
    expect(ablation).toMatch(
      /search:1 alone 0\/4 .*? failed more steps .*? layout=stable alone 4\/4 (?:(?!failed).)* all together 0\/4 .*? failed more steps/,
    );
    expect(trials).toMatch(/select=search:1,layout=stable 0\.0% [\d,]+ failed more steps/);
  });

  test("says that offline passes show nothing for steps with no needs", async () => {
    const steps = QUIZ.steps.map(({ needs, ...step }) => step);
    const { results } = await runQuietly({
      scenario: quizScenario({ steps }),
      strategy: ["naive", "select=search:1"],
    });
    expect(flat(renderRun(results, { width: 100 }))).toContain(
      "whatever is sent, so they show nothing: 4 of 4",
    );
  });

  test("never advises an arm that traded one step for another", async () => {
    const { options } = await serve((_, index) => `ANSWER: ${[11, 22, 33, 0, 0, 22, 33, 44][index]}`);
    const { results } = await runQuietly({ ...options, scenario: quizScenario() });
    expect(results.savings[0]).toMatchObject({ parity: true, mark: "failed different steps" });
    expect(results.recommendation.map(({ variant }) => variant)).toEqual(["naive", "naive"]);
  });

  test("a saving stands with its range at every price, and every output names the same winner", async () => {
    const results = await report(packagePath("results/published/runs/six-step-one-shot"), {
      resultsDir: folderWith(),
    });
    const screen = renderRun(results, { width: 100 });
    expect(screen.split("\n").length).toBeLessThanOrEqual(40);
    for (const { costWithCachePct, costWithCacheInterval } of results.savings[0].byPrice) {
      const [low, high] = costWithCacheInterval.map(Math.round);
      expect(screen).toContain(`${costWithCachePct.toFixed(1)}% less`);
      expect(screen).toContain(`(${-low}% more to ${high}% less)`);
    }
    expect(flat(screen)).toMatch(/use optimized\..* append-only .* failed 2 of 3 smoke/);
    expect(results.cheapest.map(({ variant }) => variant)).toEqual(["optimized", "optimized"]);
    const [header, ...rows] = variantsCsv(results)
      .trim()
      .split("\r\n")
      .map((row) => row.split(","));
    for (const column of ["recommended", "recommended_2"])
      expect(rows.filter((row) => row[header.indexOf(column)] === "true").map(([name]) => name)).toEqual([
        "optimized",
      ]);
    expect(stepsCsv(results)).toMatch(/,cause\r\n.*,wrong\r\n/s);
  });

  test("a table fits its width and keeps every figure whole", () => {
    const row = fc.tuple(fc.string({ maxLength: 80 }), fc.nat().map(String), fc.nat().map(String));
    fc.assert(
      fc.property(
        fc.array(row, { maxLength: 4 }),
        fc.integer({ min: 30, max: 100 }),
        fc.boolean(),
        (rows, width, spills) => {
          const table = renderTable(
            [{ header: "name", align: "left", spills }, { header: "a" }, { header: "b" }],
            rows,
            width,
          );
          expect(widthOf(table)).toBeLessThanOrEqual(width);
          for (const figure of rows.flatMap((cells) => cells.slice(1))) expect(table).toContain(figure);
        },
      ),
      { seed: 1 },
    );
  });
});

describe("reporting a saved run", () => {
  test("gives the run's own results, and other prices change only the dollars", async () => {
    const { results, resultsDir } = await runQuietly({ scenario: quizScenario() });
    expect(await report(resultsDir, { resultsDir: folderWith() })).toEqual(results);
    const [naive] = (await report(resultsDir, { resultsDir: folderWith(), price: ["gpt-4o"] })).variants;
    expect(naive.inputTokens).toBe(results.variants[0].inputTokens);
    expect(naive.costs[0].noCacheUsd).toBeCloseTo(
      (naive.inputTokens * 2.5 + naive.outputTokens * 10) / 1e6,
      12,
    );
  });

  test("says so where the winner differs by provider", async () => {
    const rates = (name: string, cached: number) =>
      `  ${name}: { input: 1, output: 1, cacheRead: ${cached}, cache: { lifetimeSeconds: 300 } }\n`;
    const prices = `${folderWith({ "p.yaml": `models:\n${rates("cheap-cache", 0)}${rates("dear-cache", 1)}` })}/p.yaml`;
    const scenario = quizScenario({}, { "repo/notes.txt": "many words here\n".repeat(200) });
    const { results } = await runQuietly({ scenario, prices, strategy: ["append-only", "history=none"] });
    expect(results.cheapest.map(({ variant }) => variant)).toEqual(["append-only", "history=none"]);
    expect(results.conclusion).toContain(
      "At cheap-cache prices, keep the baseline, append-only. At dear-cache prices, history=none is the cheapest.",
    );
  });
});
