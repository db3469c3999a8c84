import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../../src/core/package-path.ts";
import { report } from "../../../src/index.ts";
import { launchBrowser, openFile, skipsBrowser } from "../../support/browser.ts";
import { quizModel } from "../../support/tool-model.ts";
import { folderWith, QUIZ, quizScenario, runWithReports, SMOKED, serve } from "../../support/workspace.ts";
import { pageIn } from "./runs.ts";

const PHONE = { viewport: { width: 390, height: 800 } };

async function pageOf(run: string): Promise<string> {
  const resultsDir = folderWith();
  await report(packagePath(run), { resultsDir });
  return pageIn(resultsDir);
}

describe.skipIf(skipsBrowser())("in Chromium, the page", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("of long-session leads with the only arm that passes everything, and a phone shows cost and steps", async () => {
    const { page } = await openFile(
      browser,
      await pageOf("results/published/runs/offline-long-session"),
      PHONE,
    );
    expect(await page.locator(".card .strong").allTextContents()).toEqual([
      expect.stringMatching(/^At \S+ and \S+ prices, keep the baseline, append-only\.$/),
    ]);
    expect(await page.textContent(".card .command")).toBe("--strategy append-only");

    const cells = await page
      .locator("#answer table")
      .first()
      .locator("tbody tr > :is(:nth-child(2), :nth-child(3))")
      .evaluateAll((all) =>
        all.map((cell) => [cell.textContent, cell.getBoundingClientRect().right <= innerWidth]),
      );
    expect(cells).toEqual(
      ["24/24", "16/24 failed more steps", "22/24 failed more steps"].flatMap((steps) => [
        [steps, true],
        [expect.stringMatching(/^\$\d+\.\d{2,3}( [\d.]+% (less|more))?$/), true],
      ]),
    );
    for (const chart of ["#tokens .legend", "#costs svg", "#trade-offs .legend"])
      expect(await page.textContent(chart)).toContain("failed more steps");
  });

  test("names the arm that passed everything where only the baseline overflows", async () => {
    const scenario = quizScenario({}, { "repo/long.txt": "word ".repeat(300) });
    const { resultsDir } = await runWithReports({ scenario, contextWindow: 700 });
    const { page } = await openFile(browser, pageIn(resultsDir));
    expect(await page.textContent(".card")).toMatch(
      /Optimized is the cheapest.*passed 4 of 4 steps.*naive sent a request that was too long/is,
    );
    expect(await page.textContent("#answer table")).not.toMatch(/failed/);
  });

  test("opens a step on its reason and task, says that no check ran, and names a helper's answer", async () => {
    const { options } = await serve(() => "I would rather not.");
    const scenario = quizScenario({
      steps: [QUIZ.steps[0], { ...SMOKED.steps[0], check: { command: ["true"] } }],
    });
    const { resultsDir } = await runWithReports({
      ...options,
      scenario,
      strategy: ["history=summary:0"],
      allowCommands: true,
    });
    const { page } = await openFile(browser, pageIn(resultsDir));
    await page.locator(".cell").nth(1).click();
    expect(await page.textContent("#cell-body")).toMatch(
      /^✗ Failed: .+No check ran, as .+TaskSet ALPHA to 12\.Helper call/,
    );
    expect(await page.locator("dialog h4").allTextContents()).toEqual([
      "Task",
      expect.stringContaining("Helper call, for a summary of the history"),
      "The helper's answer: a summary of the history",
      expect.stringContaining("What was sent"),
      "Reply",
      "Diff",
    ]);
  });

  test("shows a loop's whole trace", async () => {
    const { options } = await serve(quizModel);
    const { resultsDir } = await runWithReports({
      ...options,
      scenario: quizScenario(),
      strategy: ["native"],
    });
    const { page } = await openFile(browser, pageIn(resultsDir));
    await page.locator(".cell").first().click();
    expect((await page.locator("dialog h4").allTextContents()).join()).toBe(
      "Task,Request 1 of 3,Reply,Result of list,Result of grep,Request 2 of 3,Reply,Result of read,Request 3 of 3,Reply,Diff",
    );
    expect(await page.textContent("#tokens > .scroll thead")).toContain("RequestsTool callsRe-reads");
  });

  test("marks a re-read and says what it cost, and tells a dropped fact from one never looked at", async () => {
    const [first, second] = QUIZ.steps;
    const steps = [
      { ...first, task: "What is ALPHA? We agreed on plan Z." },
      second,
      { ...first, id: "again" },
    ];
    const scenario = quizScenario(
      { steps: [...steps, { ...second, id: "plan", needs: ["plan Z"] }] },
      { "repo/alpha.py": "ALPHA = 11  # the first of the four values in this quiz\n" },
    );
    const { resultsDir } = await runWithReports({ scenario, agent: "tools", strategy: ["native", "fresh"] });
    const { page } = await openFile(browser, pageIn(resultsDir), PHONE);
    await page.getByRole("button", { name: "again, fresh: pass, with a re-read" }).click();
    expect(await page.textContent("#cell-body")).toMatch(
      /brings back alpha\.py, first read in step alpha\. That read's share of this request is \$0\.0+\d\d\./,
    );
    expect(await page.textContent("#grid")).toContain(
      'the strategy dropped "plan Z", which the model was given in step alpha',
    );
  });

  test("does not put a read down to a strategy where the baseline makes it too", async () => {
    const { options } = await serve(({ messages }) =>
      messages.at(-1).role === "tool" ? "ANSWER: 11" : { calls: [["read", { path: "alpha.py" }]] },
    );
    const scenario = quizScenario(
      { steps: [QUIZ.steps[0], { ...QUIZ.steps[0], id: "again" }] },
      { "repo/alpha.py": "ALPHA = 11  # the first of the four values in this quiz\n" },
    );
    const { resultsDir, results } = await runWithReports({
      ...options,
      scenario,
      agent: "tools",
      strategy: ["native", "fresh"],
    });
    expect(results.variants[1].steps[1].rereadFiles).toMatchObject([
      { file: "alpha.py", alsoInBaseline: true },
    ]);
    const { page } = await openFile(browser, pageIn(resultsDir));
    expect(await page.textContent(".grid")).not.toContain("re-read");
    expect(await page.locator("#rereads table").count()).toBe(0);
    expect(await page.textContent("#rereads")).toContain("1 re-read of what native also read");
  });

  test("links to its sections, sorts a table, and keeps names and headers in view on a phone", async () => {
    const { page } = await openFile(
      browser,
      await pageOf("results/published/runs/offline-long-session"),
      PHONE,
    );
    const rows = page.locator("#answer table").nth(1).locator("tbody th");
    const names = async () => (await rows.allTextContents()).map((text) => text.split(" ")[0]);
    await page.getByRole("button", { name: "Total", exact: true }).click();
    expect(await names()).toEqual(["append-only", "cache-aware", "optimized"]);
    await page.getByRole("button", { name: /^Total/ }).click();
    expect(await names()).toEqual(["optimized", "cache-aware", "append-only"]);
    expect((await rows.first().boundingBox()).x).toBeGreaterThan(0);

    await page.getByRole("link", { name: "What passed and what failed" }).click();
    await page
      .locator(".cell")
      .last()
      .evaluate((cell) => cell.scrollIntoView({ block: "end" }));
    expect((await page.locator(".grid table").boundingBox()).y).toBeLessThan(-100);
    expect((await page.locator(".grid th").first().boundingBox()).y).toBeCloseTo(0, -1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

    await page.locator(".cell").nth(30).click();
    const offset = await page
      .locator("dialog .new")
      .last()
      .evaluate((label) => label.offsetTop - label.parentElement.scrollTop);
    expect(offset).toBeLessThan(360);
  });

  test("scrolls an open step with Page Down, and keeps it open when a drag ends outside", async () => {
    const { page } = await openFile(browser, await pageOf("test/fixtures/formats/v1/published-run"), {
      viewport: { width: 1200, height: 400 },
    });
    await page.locator(".cell").first().click();
    expect(await page.textContent("dialog pre")).toMatch(/^Find and fix the bug.*unchanged\.$/);
    const behind = await page.evaluate(() => scrollY);
    const { x, y } = await page.locator("dialog pre").first().boundingBox();
    await page.keyboard.press("PageDown");
    await page.waitForFunction(() => document.getElementById("cell-body").scrollTop > 0);
    expect(await page.evaluate(() => scrollY)).toBe(behind);

    await page.mouse.move(x + 20, y + 5);
    await page.mouse.down();
    await page.mouse.move(5, 5);
    await page.mouse.up();
    expect(await page.isVisible("dialog")).toBe(true);
    await page.mouse.click(5, 5);
    expect(await page.isVisible("dialog")).toBe(false);
  });
});

test("with --no-content, no report holds code", async () => {
  const { options } = await serve(() => "alpha.py\n```python\nALPHA = 13\n```");
  const steps = [{ ...SMOKED.steps[0], needs: ["private_need"], check: { python: "assert private_check" } }];
  const scenario = quizScenario({ steps, smoke: { python: "assert private_smoke" } });
  const { resultsDir, results } = await runWithReports({
    ...options,
    scenario,
    strategy: ["naive"],
    content: false,
  });
  expect(JSON.stringify(results)).toContain("private_check");
  const reports = readdirSync(resultsDir, { recursive: true }).filter((name) =>
    /\.(json|csv|html)$/.test(name),
  );
  expect(reports).toHaveLength(8);
  for (const name of reports)
    expect(readFileSync(join(resultsDir, name), "utf8"), name).not.toMatch(/private_|ALPHA/);
});
