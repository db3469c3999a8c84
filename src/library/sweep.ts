import { type Sweep, sweepOf } from "../accounting/results/sweep.ts";
import { DEFAULT_SWEEP_BASELINE, DEFAULT_SWEEP_GRID } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { requireWritable } from "../journal/folders.ts";
import { parseProviders } from "../run/backend-chain.ts";
import { checkOptions, type Host, type RunOptions } from "../run/options.ts";
import { readScreen, screenOffline } from "../run/screen.ts";
import { prepareRun } from "../run/setup.ts";
import { type Grid, recipesOf } from "../strategies/grid.ts";
import { runAndPublish, type SavedRun } from "./run.ts";

const MAX_STRATEGIES = 200;

export type SweepOptions = RunOptions & Partial<Grid>;

/** The baseline, then any further `--strategy`, then the grid unless those stand in for it. */
function strategiesToScreen({
  strategy = [DEFAULT_SWEEP_BASELINE],
  select,
  history,
  layout,
}: SweepOptions): string[] {
  const grid = {
    select: select ?? DEFAULT_SWEEP_GRID.select,
    history: history ?? DEFAULT_SWEEP_GRID.history,
    layout: layout ?? DEFAULT_SWEEP_GRID.layout,
  };
  const usesGrid = strategy.length === 1 || select || history || layout;
  const names = [...new Set([...strategy, ...(usesGrid ? recipesOf(grid) : [])])];
  if (names.length <= MAX_STRATEGIES) return names;
  throw new InputError(
    `The grid has ${names.length} strategies, over the limit of ${MAX_STRATEGIES}. Give fewer parts.`,
  );
}

/** Screens a grid offline for free, then spends a model's calls only on the few that are left. */
export async function runSweep(
  given: SweepOptions,
  host: Host,
): Promise<SavedRun & { readonly sweep: Sweep }> {
  const { select, history, layout, ...rest } = given;
  const options = checkOptions(rest);
  const setup = await prepareRun({ ...options, resume: false, strategy: strategiesToScreen(given) });
  parseProviders(setup.requested.provider);
  requireWritable(setup.resultsDir);

  const screenFolder = await screenOffline(setup, host);
  const screened = await readScreen(screenFolder);
  const strategy = screened.filter(({ kept }) => kept).map(({ name }) => name);
  host.notify(`Kept ${strategy.length - 1} of ${screened.length - 1} beside the baseline.`);
  const saved = await runAndPublish({ ...options, strategy, trials: "auto" }, host, screenFolder);
  return { ...saved, sweep: sweepOf(screened, saved.results) };
}
