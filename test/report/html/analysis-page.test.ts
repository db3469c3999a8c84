import { join } from "node:path";
import { expect, test } from "vitest";
import { writeAnalysisPage } from "../../../src/report/html/analysis-page.ts";
import { launchBrowser, openFile, skipsBrowser } from "../../support/browser.ts";
import { folderWith } from "../../support/workspace.ts";
import { analyzeOne, claudeLines, pausedRounds } from "../../what-if/synthetic-logs.ts";

const PHONE = { width: 390, height: 844 };

test.skipIf(skipsBrowser())(
  "on a phone, the analysis page opens with the advice, explains each strategy, and gives a column one precision",
  async () => {
    const file = join(folderWith(), "analysis.html");
    const analysis = await analyzeOne(
      claudeLines(pausedRounds(30), "a", { cwd: "/home/<img src=x onerror=alert(1)>" }),
    );
    await writeAnalysisPage(analysis, file);
    const browser = await launchBrowser();
    try {
      const { page, disturbances } = await openFile(browser, file, { viewport: PHONE });
      const first = page.locator("#answer li").first();
      expect(await first.innerText()).toMatch(
        /for an hour.*Saves \$.*range.*ENABLE_PROMPT_CACHING_1H.*Risk/s,
      );
      const box = await first.boundingBox();
      expect((box?.y ?? 0) + (box?.height ?? 1e4)).toBeLessThan(PHONE.height);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);

      const row = page.locator("#what-if tr", { hasText: "mask:10" }).first();
      expect(await row.innerText()).toContain("blank tool output after 10 turns");
      const saving = await row.locator("td").first().boundingBox();
      expect((saving?.x ?? 0) + (saving?.width ?? 1e4)).toBeLessThan(PHONE.width);

      const tables = await page.$$eval("tbody", (bodies) =>
        bodies.map((body) => [...body.rows].map((each) => [...each.cells].map((cell) => cell.textContent))),
      );
      const precisions = tables.flatMap((rows) =>
        rows[0].map(
          (_, column) =>
            new Set(rows.flatMap((cells) => /^-?\$[\d,]+\.(\d+)/.exec(cells[column])?.[1].length ?? [])).size,
        ),
      );
      expect(Math.max(...precisions)).toBe(1);
      expect(disturbances).toEqual([]);
    } finally {
      await browser.close();
    }
  },
  60_000,
);
