import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { parse as parseToml } from "smol-toml";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { Analysis } from "../../../src/analysis/findings.ts";
import { formatUsd } from "../../../src/core/format.ts";
import { writeAnalysisPage } from "../../../src/report/analysis/page.ts";
import { renderAnalysis } from "../../../src/report/analysis/report.ts";
import {
  analyzeFiles,
  claudeLines,
  codexLines,
  pausedRounds,
  steadyRounds,
} from "../../analysis/synthetic-logs.ts";
import { launchBrowser, openFile, skipsBrowser } from "../../support/browser.ts";
import { folderWith } from "../../support/workspace.ts";

const PHONE = { width: 390, height: 844 };
const HOSTILE = "<img src=x onerror=alert(1)>";
const DAY_SECONDS = 86_400;

const onDay = (day: number, rounds) =>
  rounds.map((round, at) => ({ ...round, seconds: day * DAY_SECONDS + (round.seconds ?? 10 * at) }));

let analysis: Analysis;
beforeEach(async () => {
  analysis ??= await analyzeFiles({
    "paused.jsonl": claudeLines(pausedRounds(30), "a", { cwd: `/home/${HOSTILE}` }),
    "long.jsonl": claudeLines(onDay(3, steadyRounds(60, 5000)), "b", { cwd: "/home/shop" }),
    "codex.jsonl": codexLines(onDay(9, steadyRounds(40, 5000))),
  });
});

test("however much there is to say, the terminal keeps to one screen and counts what it left out", () => {
  const crowded = {
    ...analysis,
    advice: Array(9).fill(analysis.advice[0]),
    notes: Array(9).fill("A caveat. ".repeat(20)),
  };
  for (const width of [80, 100]) {
    const text = renderAnalysis(crowded, width);
    expect(text.split("\n").length).toBeLessThanOrEqual(40);
    const shown = text.match(/^\d\. /gm).length;
    expect(text).toContain(`--all shows ${9 - shown} more tips`);
  }
  expect(renderAnalysis(crowded, 100, { all: true }).match(/^\d\. /gm)).toHaveLength(9);
});

describe.skipIf(skipsBrowser())("the page of an analysis", () => {
  let browser: Browser;
  let file: string;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  let markup: string;
  beforeEach(async () => {
    file = join(folderWith({ "analysis.html": markup ?? "" }), "analysis.html");
    if (!markup) await writeAnalysisPage(analysis, file);
    markup ??= readFileSync(file, "utf8");
  });
  afterAll(() => browser?.close());

  test("opens with the total by client, then the advice, and fits a phone", async () => {
    const { page, disturbances } = await openFile(browser, file, { viewport: PHONE });
    const total = await page.innerText("#answer");
    expect(total).toContain(`3 sessions (130 requests) cost ${formatUsd(analysis.recorded.withCacheUsd)}`);
    expect(total).toMatch(/Claude Code \$.*Codex \$.*subscription/);
    expect((await page.locator("#tips li").first().boundingBox()).y).toBeLessThan(PHONE.height);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);
    for (const href of await page.$$eval("nav a", (links) => links.map((link) => link.hash)))
      expect(await page.locator(href).count()).toBe(1);
    expect(await page.textContent("#sessions")).toContain(HOSTILE);
    expect(disturbances).toEqual([]);
  });

  test("has the total, the chart and each tip's title on the first screen of a laptop", async () => {
    const { page } = await openFile(browser, file, { viewport: { width: 1280, height: 720 } });
    expect(await page.locator("#tips a").allInnerTexts()).toEqual(analysis.advice.map(({ title }) => title));
    for (const each of await page.locator(".lead, #answer svg, #tips a").all()) {
      const { y, height } = await each.boundingBox();
      expect(y + height).toBeLessThan(720);
    }
  });

  test("keeps all but the first sessions behind one button, and names no folder", async () => {
    const sessions = Array.from({ length: 40 }, (_, at) => ({ ...analysis.sessions[0], name: `s${at}` }));
    const whatIf = [{ ...analysis.whatIf[0], strategy: "/home/big deal/mine.ts" }];
    await writeAnalysisPage({ ...analysis, sessions, whatIf }, file);
    const { page } = await openFile(browser, file);
    const links = page.locator("#sessions tbody a:visible");
    expect(await links.count()).toBe(15);
    await page.getByRole("button", { name: "Show all 40 rows" }).click();
    expect(await links.count()).toBe(40);
    expect(await page.content()).not.toMatch(/big deal|\/home|\/tmp/);
  });

  test("each setting, copied from its box, is valid in the file that is named above it", async () => {
    const { page } = await openFile(browser, file, { permissions: ["clipboard-read"] });
    const pastes = analysis.advice.flatMap(({ paste }) => paste);
    const boxes = await page.locator("#advice article > .paste").all();
    expect(boxes).toHaveLength(pastes.length);
    const formats = new Set();
    for (const [at, box] of boxes.entries()) {
      await box.selectText();
      await page.keyboard.press("ControlOrMeta+c");
      const copied = await page.evaluate(() => navigator.clipboard.readText());
      const { file: target, text } = pastes[at];
      expect(copied.trim()).toBe(text.trim());
      if (target === null) continue;
      expect(await box.locator("xpath=preceding-sibling::p[1]").innerText()).toContain(target);
      const format = target.split(".").at(-1);
      formats.add(format);
      expect(Object.keys({ json: JSON.parse, toml: parseToml }[format](copied))).not.toEqual([]);
    }
    expect([...formats].sort()).toEqual(["json", "toml"]);
  });

  test("sessions sort by a column, and one opens to its request sizes and breaks", async () => {
    const { page } = await openFile(browser, file);
    const requests = () =>
      page.locator("#sessions table").first().locator("tbody td:nth-child(3)").allTextContents();
    await page.locator("#sessions").getByRole("button", { name: "Requests" }).click();
    expect(await requests()).toEqual(["60", "40", "30"]);
    await page.locator("#sessions").getByRole("button", { name: "Requests" }).click();
    expect(await requests()).toEqual(["30", "40", "60"]);

    expect(await page.locator(".linked:visible").count()).toBe(0);
    await page.locator("#sessions tbody a").first().click();
    const opened = page.locator(".linked:visible");
    expect(await opened.innerText()).toMatch(/30 requests.*29 cache breaks added \$/s);
    expect(await opened.locator("svg circle").count()).toBe(29);
  });
});
