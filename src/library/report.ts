import { resolve } from "node:path";
import type { Results } from "../accounting/results/types.ts";
import { DEFAULT_RESULTS_DIR } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { readTextFile } from "../core/read-text-file.ts";
import type { Rules } from "../core/rules.ts";
import { shownPlace } from "../core/url.ts";
import type { Header } from "../journal/events.ts";
import { findRun } from "../journal/folders.ts";
import { mergeShards, saveMerged } from "../journal/merge.ts";
import { readJournal } from "../journal/read.ts";
import { costingOf } from "../run/costing.ts";
import { checkOptions, type RunOptions } from "../run/options.ts";
import { settingsOf } from "../run/settings.ts";
import { publish } from "./publish.ts";

/** The flags of `report`, in camel case. What is left out stays as the run had it. */
export interface ReportOptions
  extends Pick<
    RunOptions,
    "price" | "prices" | "like" | "thinkTime" | "cacheMinPrefix" | "resultsDir" | "content"
  > {
  /** The strategy to measure the others against. */
  readonly baseline?: string;
  /** A YAML file, such as a scenario, whose `rules` replace those that the run had. */
  readonly rules?: string;
}

function withBaseline(strategies: Header["strategies"], baseline: string | undefined): Header["strategies"] {
  if (baseline !== undefined && !strategies.some(({ name }) => name === baseline)) {
    const names = strategies.map(({ name }) => name).join("; ");
    throw new InputError(`The run has no strategy "${baseline}" for --baseline. Choose from: ${names}.`);
  }
  return strategies.toSorted((a, b) => Number(b.name === baseline) - Number(a.name === baseline));
}

async function readRules(path: string): Promise<Rules> {
  const { parseRules } = await import("../scenarios/parse.ts");
  return parseRules(readTextFile(path, "rules file"), path);
}

/** Rebuilds every output of a saved run, or of its shards, from the journals alone. */
export async function report(
  folders: string | readonly string[],
  { baseline, rules: rulesFile, ...given }: ReportOptions = {},
): Promise<Results> {
  const options = checkOptions(given);
  const resultsDir = options.resultsDir ?? DEFAULT_RESULTS_DIR;
  const records = [folders].flat().map((folder) => readJournal(findRun(folder)));
  const merged = mergeShards(records);
  const strategies = withBaseline(merged.header.strategies, baseline);
  const { scenario, requested } = merged.header;
  const { prices, pricesSource, likeUnpriced, settings } = await costingOf(
    options,
    settingsOf(options, merged.header.settings),
    scenario.stepIds.length,
  );
  const rules = rulesFile === undefined ? undefined : await readRules(rulesFile);
  const saved = records.length > 1 ? saveMerged(merged, resultsDir) : merged;
  const header: Header = {
    ...saved.header,
    scenario: { ...saved.header.scenario, ...(rules && { rules }) },
    strategies,
    ablation: saved.header.ablation && baseline === undefined,
    settings,
    prices: prices ?? saved.header.prices,
    requested: {
      ...requested,
      ...(options.like && { like: options.like }),
      ...((prices || likeUnpriced) && { likeUnpriced }),
      ...(options.prices && { pricesFile: shownPlace(options.prices) }),
    },
  };

  // A run's own folder keeps the figures that it ran with, so it is rewritten only when nothing is changed.
  const isAsRun = JSON.stringify(header) === JSON.stringify(saved.header);
  const isOwnFolder = resolve(saved.folder) === resolve(resultsDir, "runs", header.id);
  const targets = isAsRun && isOwnFolder ? [saved.folder, resultsDir] : [resultsDir];
  // A sweep's screen was judged at the run's own prices, so it is shown only with those.
  return publish(
    { ...saved, header: isAsRun ? header : { ...header, screen: undefined } },
    targets,
    options,
    pricesSource,
  );
}
