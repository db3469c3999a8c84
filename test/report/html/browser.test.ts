import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { messageTokens } from "../../../src/conversation/chat-tokens.ts";
import { messagesOf } from "../../../src/conversation/exchange.ts";
import { loadTokenizer } from "../../../src/conversation/tokenizer.ts";
import { formatCount, formatInterval, formatPercent, formatUsd } from "../../../src/core/format.ts";
import { analyze, type Results } from "../../../src/index.ts";
import { readJournal } from "../../../src/journal/read.ts";
import { noAdvice } from "../../../src/report/analysis/advice.ts";
import { writeAnalysisPage } from "../../../src/report/analysis/page.ts";
import { launchBrowser, openFile, skipsBrowser } from "../../support/browser.ts";
import { folderWith, quizScenario, runWithReports } from "../../support/workspace.ts";
import { HOSTILE, hostileRun, pageIn } from "./runs.ts";

const PHONE = { viewport: { width: 375, height: 700 }, colorScheme: "dark" } as const;

/** A table's rows, each by its column headers. */
const rowsOf = (page: Page, selector: string, index = 0) =>
  page
    .locator(`${selector} table`)
    .nth(index)
    .evaluate((table: HTMLTableElement) => {
      const [head, ...rows] = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
      return rows.map((row) => Object.fromEntries(row.map((text, column) => [head[column], text])));
    });

const scrollsSideways = (page: Page) =>
  page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

describe.skipIf(skipsBrowser())("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("the default run's page draws its charts, agrees with results.json, and opens a cell by keyboard", async () => {
    const { resultsDir, folder } = await runWithReports({ price: ["gpt-4o-mini", "claude-haiku-4.5"] });
    const results: Results = JSON.parse(readFileSync(join(resultsDir, "results.json"), "utf8"));
    const { page, disturbances } = await openFile(browser, pageIn(resultsDir));

    expect(await page.locator("section").evaluateAll((all) => all.map(({ id }) => id))).toEqual([
      "answer",
      "tokens",
      "costs",
      "trade-offs",
      "grid",
      "method",
    ]);
    for (const { why } of results.recommendation)
      expect(await page.textContent("#answer .panels")).toContain(why.split(". ")[0]);
    expect(await page.textContent("#answer")).toContain(`${results.savings[0].verdict} (an offline run`);
    expect(results.variants[0].passRateInterval).toBeNull();
    expect(await page.textContent(".caveat")).toContain("quality is untested");
    expect(await page.textContent("#method .command")).toBe(results.run.command);
    const saved = ` ${formatPercent(results.savings[0].totalPct)} less`;
    expect(await rowsOf(page, "#answer", 1)).toMatchObject(
      results.variants.map(({ name, totalTokens }, index) => ({
        Strategy: name,
        Total: formatCount(totalTokens) + (index === 0 ? "" : saved),
      })),
    );
    expect(await rowsOf(page, "#tokens", 1)).toMatchObject(
      results.variants.map(({ firstRequestTokens }) => ({
        "First request": formatCount(firstRequestTokens),
      })),
    );
    expect(await rowsOf(page, "#tokens")).toMatchObject(
      results.run.stepIds.map((_, step) =>
        Object.fromEntries(
          results.variants.map(({ name, steps }) => [name, formatCount(steps[step].inputTokens)]),
        ),
      ),
    );
    for (const price of results.prices.keys()) {
      const costs = results.variants.map((variant) => variant.costs[price]);
      expect(await rowsOf(page, "#costs", price)).toMatchObject(
        costs.map(({ withCacheUsd, noCacheUsd, breakdown }) => ({
          "With cache": expect.stringContaining(formatUsd(withCacheUsd)),
          "No cache": expect.stringContaining(formatUsd(noCacheUsd)),
          "Cache writes": formatUsd(breakdown.cacheWriteUsd),
          "Helper calls": formatUsd(breakdown.helperUsd),
        })),
      );
      const widths = await page
        .locator("#costs svg")
        .nth(price)
        .locator(".mark-rect path")
        .evaluateAll((all: SVGGraphicsElement[]) => all.map((bar) => bar.getBBox().width));
      const parts = costs.flatMap(({ breakdown }) => Object.values(breakdown)).filter(Boolean);
      expect(widths.map((width) => width / widths[0])).toEqual(
        parts.map((usd) => expect.closeTo(usd / parts[0], 3)),
      );
    }
    const strokes = await page
      .locator("#tokens .mark-line path")
      .evaluateAll((all) =>
        all.map((line) => getComputedStyle(line).stroke + getComputedStyle(line).strokeDasharray),
      );
    expect(strokes).toHaveLength(4);
    expect(new Set(strokes).size).toBe(2);
    expect(strokes.join()).not.toContain("none");
    expect(await page.locator("#trade-offs svg .mark-symbol path").count()).toBe(6);

    await page.locator(".cell").first().focus();
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    const [{ calls, grades }] = readJournal(folder).attempts;
    const inCell = ({ arm, step }) => arm === "naive" && step === results.run.stepIds[2];
    const [messages, { outcome }] = [messagesOf(calls.find(inCell)), calls.find(inCell)];
    const texts = await page.locator("dialog pre").allTextContents();
    expect(texts).toEqual([
      grades.find(inCell).task,
      ...messages.map(({ content }) => content),
      outcome.text,
      grades.find(inCell).diff,
    ]);

    // The shaded text, framed as it was sent, has exactly the tokens that the cache is said to read.
    const tokenizer = await loadTokenizer("o200k_base");
    const shaded = await page.locator("dialog mark.cached").allTextContents();
    const framed = shaded.map((content, at) => messageTokens({ ...messages[at], content }, tokenizer).length);
    const read = framed.reduce((sum, tokens) => sum + tokens, -1);
    expect(read % 128).toBe(0);
    expect(await page.textContent("dialog")).toContain(`: ${formatCount(read)} tokens.`);

    await page.keyboard.press("Escape");
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    expect(await page.locator("dialog mark.cached").count()).toBe(0);
    expect(await page.locator("dialog mark.eligible").count()).toBeGreaterThan(0);
    expect(await page.textContent("dialog")).toContain("under its minimum of 1,024");
    expect(disturbances).toEqual([]);
  });

  test("hostile replies, files and names show as text, and intervals equal the results", async () => {
    const { resultsDir, results } = await hostileRun();
    const { page, disturbances } = await openFile(browser, pageIn(resultsDir), PHONE);
    expect(await page.textContent("h1")).toContain("<i>quiz</i>");
    expect(await page.textContent(".subtitle")).toContain(results.run.model);
    expect(await rowsOf(page, "#trade-offs details")).toMatchObject(
      results.variants.map(({ passRateInterval }) => ({
        "Pass rate, 95% range": formatInterval(passRateInterval, 100),
      })),
    );

    await page.getByRole("button", { name: "hotel, naive: 5/10 passed" }).click();
    expect(await page.getByRole("group", { name: "Reply" }).innerText()).toContain(HOSTILE);
    expect(await page.getByRole("group", { name: "What was sent" }).innerText()).toContain(HOSTILE);
    await page.selectOption("dialog select", { label: "Trial 3: ✓ Passed" });
    expect(await page.getByRole("group", { name: "Reply" }).innerText()).toBe("ANSWER: 44");
    expect(await page.locator("img, i, [onload]").count()).toBe(0);
    expect(await page.locator("script").count()).toBe(3);
    expect(disturbances).toEqual([]);
  });

  test("thirty long recipes at six prices fit a phone, with chart text that can be read", async () => {
    const strategy = Array.from(
      { length: 30 },
      (_, n) => `select=search:${100 + n},history=window:${1 + (n % 3)},layout=stable`,
    );
    const price = [
      "gpt-4o-mini",
      "gpt-4o",
      "gpt-5",
      "claude-haiku-4.5",
      "claude-sonnet-4.5",
      "gemini-2.5-flash",
    ];
    const { resultsDir } = await runWithReports({ scenario: quizScenario(), strategy, price });
    const { page, disturbances } = await openFile(browser, pageIn(resultsDir), PHONE);
    await page.locator("details").evaluateAll((all) => all.map((each) => each.setAttribute("open", "")));
    expect(await scrollsSideways(page)).toBe(false);
    expect(await page.locator(".cell").count()).toBe(120);
    const labels = await page.locator("svg text").evaluateAll((all: SVGGraphicsElement[]) =>
      all.map((text) => ({
        pixels: Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a,
        right: text.getBoundingClientRect().right,
      })),
    );
    expect(labels.length).toBeGreaterThan(360);
    expect(labels.filter(({ pixels, right }) => pixels < 11 || right > 375)).toEqual([]);

    await page.setViewportSize({ width: 1280, height: 800 });
    const cut = await page
      .locator(".scroll")
      .evaluateAll((all) =>
        all
          .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + 1)
          .map((box) => box.ariaLabel),
      );
    expect(cut).toEqual([]);
    await page.locator(".cell").last().click();
    expect(await page.textContent("#cell-title")).toBe(`hotel · ${strategy.at(-1)}`);
    expect(disturbances).toEqual([]);
  });

  test("an analysis answers its three questions, and holds no text or path of a log", async () => {
    const turns = Array.from({ length: 15 }, (_, n) => [
      {
        role: "assistant",
        content: null,
        tool_calls: [
          { id: `${n}`, type: "function", function: { name: "<img src=x>", arguments: "PRIVATE" } },
        ],
      },
      { role: "tool", tool_call_id: `${n}`, content: `PRIVATE ${n} `.repeat(500) },
    ]);
    const log = [
      { role: "user", content: "PRIVATE" },
      ...turns.flat(),
      { role: "assistant", content: "PRIVATE" },
    ];
    const folder = folderWith({ "PRIVATE/shop/chat.json": JSON.stringify(log) });
    const analysis = await analyze({ paths: [folder] });
    await writeAnalysisPage(analysis, pageIn(folder));

    const { page, disturbances } = await openFile(browser, pageIn(folder), PHONE);
    expect(analysis.advice).toEqual([]);
    expect(await page.textContent(".lead")).toContain("simulated");
    expect(await page.textContent("#tips")).toContain(noAdvice(analysis));
    const costs = (await rowsOf(page, "#what-if")).map((row) => row.Cost);
    expect(costs).toEqual(analysis.whatIf.map(({ usdWithRereads }) => formatUsd(usdWithRereads)));
    expect(await page.textContent("#answer svg")).toContain("<img src=x>");
    expect(await page.content()).not.toContain("PRIVATE");
    expect(await scrollsSideways(page)).toBe(false);
    expect(disturbances).toEqual([]);
  });
});
