import { type Screened, type Sweep, sweepOf } from "../accounting/results/sweep.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { DEFAULT_AGENT_SWEEP_BASELINE, DEFAULT_SWEEP_BASELINE } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { sum } from "../core/sum.ts";
import { requireWritable } from "../journal/folders.ts";
import { parseProviders } from "../run/backend-chain.ts";
import { checkOptions, type Host, type RunOptions } from "../run/options.ts";
import { type KnownChecks, readScreen, screenOffline } from "../run/screen.ts";
import { prepareRun, type Setup } from "../run/setup.ts";
import { defaultGrid, type Fit, type Grid, recipesOf, widerSelections } from "../strategies/grid.ts";
import { ONE_SHOT } from "../strategies/recipe.ts";
import { runAndPublish, type SavedRun } from "./run.ts";

const MAX_STRATEGIES = 200;

export type SweepOptions = RunOptions & Grid;

/** Where no --context-window is given: a request larger than this is not one that anybody would choose to send. */
const USUAL_ROOM_TOKENS = 100_000;

async function fitOf({ scenario, settings }: Setup): Promise<Fit> {
  const tokenizer = await loadTokenizer(settings.encoding);
  return {
    isOneShot: (settings.agent ?? ONE_SHOT) === ONE_SHOT,
    repoTokens: sum([...scenario.repo.values()], ({ text }) => tokenizer.count(text)),
    roomTokens: settings.contextWindow ?? USUAL_ROOM_TOKENS,
  };
}

/** Sending the whole repo always keeps parity offline, so that does not show the grid to be wide enough. */
function isTooNarrow(screened: readonly Screened[], { strategies }: Setup): boolean {
  const choosing = screened.filter((_, index) => index > 0 && !strategies[index]?.select.sends);
  return choosing.some(({ lacksFiles }) => lacksFiles) && !choosing.some(({ keepsSteps }) => keepsSteps);
}

/** Screens the baseline, any further `--strategy`, and the grid unless those stand in for it. */
async function screenWidening(
  options: RunOptions,
  axes: Grid,
  host: Host,
): Promise<{ folder: string; screened: Screened[] }> {
  const isOneShot = (options.agent ?? ONE_SHOT) === ONE_SHOT;
  const { strategy: named = [isOneShot ? DEFAULT_SWEEP_BASELINE : DEFAULT_AGENT_SWEEP_BASELINE] } = options;
  const prepare = (strategy: readonly string[]): Promise<Setup> =>
    prepareRun({ ...options, resume: false, strategy });
  const base = await prepare([...new Set(named)]);
  parseProviders(base.requested.provider);
  const fit = await fitOf(base);
  const typed = Object.entries(axes).filter(([, parts]) => parts);
  let grid: Grid | undefined =
    named.length === 1 || typed.length > 0
      ? { ...defaultGrid(fit), ...Object.fromEntries(typed) }
      : undefined;
  const namesOf = (some: Grid | undefined): string[] => [
    ...new Set([...named, ...(some ? recipesOf(some) : [])]),
  ];
  if (namesOf(grid).length > MAX_STRATEGIES) {
    throw new InputError(
      `The grid has ${namesOf(grid).length} strategies, over the limit of ${MAX_STRATEGIES}. Give fewer parts.`,
    );
  }

  for (const known: KnownChecks = new Map(); ; ) {
    const setup = await prepare(namesOf(grid));
    requireWritable(setup.resultsDir);
    const folder = await screenOffline(setup, host, known);
    const screened = await readScreen(folder);
    const wider: string[] = grid && isTooNarrow(screened, setup) ? widerSelections(grid, fit) : [];
    grid = { ...grid, select: [...(grid?.select ?? []), ...wider] };
    if (wider.length === 0 || namesOf(grid).length > MAX_STRATEGIES) return { folder, screened };
    host.notify(`No selection kept parity offline, so the grid widens to ${wider.join(" and ")}.`);
  }
}

/** Screens a grid offline for free, then spends a model's calls only on the few that are left. */
export async function runSweep(
  given: SweepOptions,
  host: Host,
): Promise<SavedRun & { readonly sweep: Sweep }> {
  const { select, history, layout, session, ...rest } = given;
  const options = checkOptions(rest);
  const { folder: screenFolder, screened } = await screenWidening(
    options,
    { select, history, layout, session },
    host,
  );
  const strategy = screened.filter(({ kept }) => kept).map(({ name }) => name);
  host.notify(`Kept ${strategy.length - 1} of ${screened.length - 1} beside the baseline.`);
  const saved = await runAndPublish({ ...options, strategy, trials: "auto" }, host, screenFolder);
  return { ...saved, sweep: sweepOf(screened, saved.results) };
}
