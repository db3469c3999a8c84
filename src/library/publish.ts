import { existsSync } from "node:fs";
import { join } from "node:path";
import { withNamedPrices } from "../accounting/prices/own-price.ts";
import type { PricesSource } from "../accounting/prices/prices-source.ts";
import { buildResults } from "../accounting/results/build.ts";
import { sweepOf } from "../accounting/results/sweep.ts";
import type { Results } from "../accounting/results/types.ts";
import { loadTokenizer, type Tokenizer } from "../conversation/tokenizer.ts";
import { writeWhole } from "../journal/folders.ts";
import type { RunRecord } from "../journal/record.ts";
import { stepsCsv, variantsCsv } from "../report/csv.ts";
import { withoutCode, withoutPlaces } from "../report/no-content.ts";
import type { RunOptions } from "../run/options.ts";
import { readScreen } from "../run/screen.ts";

/** Loads what draws the page, for a caller that is waiting anyway. A fault is left for `publish` to report. */
export async function preloadCharts(): Promise<void> {
  await Promise.allSettled([
    import("../report/run/page.ts"),
    import("../report/html/charts/vega.ts").then(({ warmUp }) => warmUp()),
  ]);
}

/** A run's figures, with what a page needs beside them. */
export async function derive(
  saved: RunRecord,
  prices?: PricesSource,
): Promise<{ record: RunRecord; tokenizer: Tokenizer; results: Results }> {
  const record = await withNamedPrices(saved, prices);
  const tokenizer = await loadTokenizer(record.header.settings.encoding);
  return { record, tokenizer, results: buildResults(record, tokenizer) };
}

/** Derives a run's results, and writes every output into each folder. `content` puts prompts, code and paths in them. */
export async function publish(
  saved: RunRecord,
  folders: readonly string[],
  { content = true }: Pick<RunOptions, "content">,
  prices?: PricesSource,
): Promise<Results> {
  const { record, tokenizer, results: all } = await derive(saved, prices);
  const results = content ? all : withoutCode(all);
  const screenFolder = record.header.screen && join(record.folder, record.header.screen);
  const sweep =
    screenFolder && existsSync(screenFolder) ? sweepOf(await readScreen(screenFolder), results) : undefined;
  const write = (name: string, text: string): void => {
    for (const folder of folders) writeWhole(join(folder, name), text);
  };
  write("results.json", `${JSON.stringify(results, null, 2)}\n`);
  write("results.csv", variantsCsv(results));
  write("results_steps.csv", stepsCsv(results));
  if (sweep) write("sweep.json", `${JSON.stringify(sweep, null, 2)}\n`);
  const { renderRunPage } = await import("../report/run/page.ts");
  const shown = content ? { results, sweep } : withoutPlaces(results, sweep, record);
  write("report.html", await renderRunPage({ ...shown, record, tokenizer, content }));
  return all;
}
