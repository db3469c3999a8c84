import { buildResults } from "../src/accounting/results/build.ts";
import { loadTokenizer } from "../src/conversation/tokenizer.ts";
import type { Results } from "../src/index.ts";
import { readJournal } from "../src/journal/read.ts";
import { hostOf } from "../src/library/host.ts";
import { costingOf } from "../src/run/costing.ts";
import type { RunOptions } from "../src/run/options.ts";
import { type KnownChecks, screenOffline } from "../src/run/screen.ts";
import { prepareRun } from "../src/run/setup.ts";

/** A saved run's results, without drawing its page. */
export async function figuresOf(
  folder: string,
  { price }: { price?: readonly string[] } = {},
): Promise<Results> {
  const { header, ...record } = readJournal(folder);
  const { prices = header.prices } = await costingOf(
    { ...(price && { price }) },
    header.settings,
    header.scenario.stepIds.length,
  );
  return buildResults(
    { ...record, header: { ...header, prices } },
    await loadTokenizer(header.settings.encoding),
  );
}

const known: KnownChecks = new Map();

/** Strategies offline, as a sweep screens them: equal edits are checked only once. */
export async function offlineGrid(options: RunOptions): Promise<Results> {
  const setup = await prepareRun({ ...options, provider: "offline" });
  return figuresOf(await screenOffline(setup, hostOf({}), known));
}
