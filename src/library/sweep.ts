import { type Sweep, sweepOf } from "../accounting/results/sweep.ts";
import {
  DEFAULT_AGENT_SWEEP_BASELINE,
  DEFAULT_AGENT_SWEEP_GRID,
  DEFAULT_SWEEP_BASELINE,
  DEFAULT_SWEEP_GRID,
} from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { requireWritable } from "../journal/folders.ts";
import { parseProviders } from "../run/backend-chain.ts";
import { checkOptions, type Host, type RunOptions } from "../run/options.ts";
import { readScreen, screenOffline } from "../run/screen.ts";
import { prepareRun } from "../run/setup.ts";
import { type Grid, recipesOf } from "../strategies/grid.ts";
import { ONE_SHOT } from "../strategies/recipe.ts";
import { runAndPublish, type SavedRun } from "./run.ts";

const MAX_STRATEGIES = 200;

export type SweepOptions = RunOptions & Grid;

/** The baseline, then any further `--strategy`, then the grid unless those stand in for it. */
function strategiesToScreen({
  agent = ONE_SHOT,
  select,
  history,
  layout,
  session,
  ...options
}: SweepOptions): string[] {
  const isOneShot = agent === ONE_SHOT;
  const { strategy = [isOneShot ? DEFAULT_SWEEP_BASELINE : DEFAULT_AGENT_SWEEP_BASELINE] } = options;
  const typed = Object.entries({ select, history, layout, session }).filter(([, parts]) => parts);
  const grid = {
    ...(isOneShot ? DEFAULT_SWEEP_GRID : DEFAULT_AGENT_SWEEP_GRID),
    ...Object.fromEntries(typed),
  };
  const usesGrid = strategy.length === 1 || typed.length > 0;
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
  const { select, history, layout, session, ...rest } = given;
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
