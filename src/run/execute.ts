import { namedPricesOf } from "../accounting/prices/own-price.ts";
import { NoPrice } from "../accounting/prices/tariff.ts";
import { callTokens } from "../accounting/results/arm-trial.ts";
import { BackendError } from "../backends/types.ts";
import { loadTokenizer, type Tokenizer } from "../conversation/tokenizer.ts";
import { InputError, messageOf, StoppedError } from "../core/errors.ts";
import { sum } from "../core/sum.ts";
import { openPurse, type Purse } from "../gateway/purse.ts";
import type { Responder } from "../gateway/responder.ts";
import { StrategyFailure } from "../gateway/strategy-guard.ts";
import { tokenBudget } from "../gateway/token-budget.ts";
import type { BackendFacts, End, Event, Header } from "../journal/events.ts";
import { requireWritable, runFolder } from "../journal/folders.ts";
import { readJournal } from "../journal/read.ts";
import { type Attempt, allCalls, newAttempt, sameBackend } from "../journal/record.ts";
import { createJournal, reopenJournal } from "../journal/writer.ts";
import { createGrader, type Grader, requireCommandConsent } from "../scenarios/grader.ts";
import { requirePrograms } from "../scenarios/programs.ts";
import { type BackendChain, openBackendChain, parseProviders } from "./backend-chain.ts";
import type { RunContext } from "./context.ts";
import { newHeader } from "./header.ts";
import type { Host, RunOptions } from "./options.ts";
import { moneyNotice, pricesOfRun } from "./paying.ts";
import { requireSamePrompts } from "./resume.ts";
import type { Setup } from "./setup.ts";
import { runTrials } from "./trials.ts";
import { warningsBeforeRun } from "./warnings.ts";

async function announce(
  setup: Setup,
  { backend }: Responder,
  tokenizer: Tokenizer,
  { notify }: Host,
): Promise<void> {
  const { scenario, settings } = setup;
  const where =
    backend.provider === "offline"
      ? "offline (no model is measured)"
      : `on ${backend.provider}, ${backend.model}`;
  notify(`Running ${scenario.name} ${where}, from seed ${settings.seed}.`);
  const money = await moneyNotice(setup, backend);
  if (money) notify(money);
  for (const warning of warningsBeforeRun(setup, backend, tokenizer)) notify(warning);
}

/** One for the whole run, whichever backend it is on. It reads the journal anew, now that this is locked. */
function purseFor(
  { tariffs, plan: { maxUsd }, resumed }: Setup,
  { tokenizer, append }: Pick<RunContext, "tokenizer" | "append">,
  backend: () => BackendFacts,
): Purse | undefined {
  if (!tariffs || maxUsd === undefined || !backend().measuresModel) return undefined;
  const earlier = resumed ? readJournal(resumed.folder).spends : [];
  return openPurse({
    maxUsd,
    earlier,
    tokenizer,
    append,
    tariffOf: (model) => tariffs(backend().provider, model),
  });
}

/** When a backend is lost, the trials start again on the next, so that the figures never mix models. */
async function runOnChain(
  chain: BackendChain,
  shared: Omit<RunContext, "responder">,
  setup: Setup,
  concurrency: number,
): Promise<string | undefined> {
  const earlier = setup.resumed?.attempts ?? [];
  let attempts = earlier.reduce((last, { attempt }) => Math.max(last, attempt), 0);
  let responder = chain.first;
  const purse = purseFor(setup, shared, () => responder.backend);
  for (;;) {
    const { backend } = responder;
    const recorded = earlier.filter((attempt) => sameBackend(attempt.backend, backend));
    const begin = (trial: number): Attempt => {
      const started = { attempt: ++attempts, trial, backend };
      shared.append({ type: "attempt", ...started });
      return newAttempt(started);
    };
    try {
      const { plan, trialNumbers } = setup;
      return await runTrials(
        { ...shared, responder, purse },
        { plan, trialNumbers, concurrency, recorded, begin },
      );
    } catch (error) {
      if (!(error instanceof BackendError)) throw error;
      const loss = `${backend.provider} cannot be used: ${error.message}`;
      const next = await chain.next();
      if (!next) throw new StoppedError(loss);
      shared.notify(
        `${loss}\nStarting again on ${next.backend.provider}, ${next.backend.model}, so that all arms share one model.`,
      );
      responder = next;
    }
  }
}

/** Rejects as soon as the signal aborts, without waiting for the call in flight. */
function interruptible<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(new StoppedError("it was interrupted."));
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

function endOf(error: unknown, signal: AbortSignal): End {
  if (signal.aborted) return { type: "end", cause: "interrupted", detail: "it was interrupted." };
  if (!(error instanceof StoppedError || error instanceof InputError)) throw error;
  return {
    type: "end",
    cause: error instanceof StrategyFailure ? "strategy-failed" : "stopped",
    detail: messageOf(error),
  };
}

/** Offline, and with no outside program, only the scenario's own references are run. */
async function openGrader(setup: Setup, { notify }: Host): Promise<Grader> {
  const { scenario, requested, programs } = setup;
  const hiddenEnv = requested.apiKeyEnv ? [requested.apiKeyEnv] : [];
  const grader = createGrader(scenario, hiddenEnv);
  if (!requested.allowCommands || (requested.provider === "offline" && programs.size === 0)) return grader;
  return (await import("./confined-checks.ts")).withConfinedCommands(grader, setup, hiddenEnv, notify);
}

async function sharedContext(
  setup: Setup,
  header: Header,
  grader: Grader,
  { signal = new AbortController().signal }: Host,
): Promise<Omit<RunContext, "responder" | "append" | "notify">> {
  const { resumed, scenario, strategies, plan, programs, addOns } = setup;
  const tokenizer = await loadTokenizer(header.settings.encoding);
  const spentTokens = sum(allCalls(resumed?.attempts ?? []), (call) => callTokens(call, tokenizer));
  const budget = tokenBudget(plan.maxTokens, spentTokens);
  const { allowCommands } = setup.requested;
  return { header, scenario, strategies, tokenizer, grader, budget, programs, addOns, allowCommands, signal };
}

/** Only a program's requests name models, and the arms that have one of their own. */
async function endWithPrices(end: End, setup: Setup, header: Header, folder: string): Promise<End> {
  if (!header.strategies.some(({ program, model }) => program || model)) return end;
  const earlier = (setup.resumed ?? setup.replayed)?.end;
  const namedPrices = await namedPricesOf({ ...readJournal(folder), end: earlier }, setup.pricesSource);
  return { ...end, namedPrices };
}

async function record(setup: Setup, options: RunOptions, host: Host, grader: Grader): Promise<string> {
  const { resumed, scenario, plan } = setup;
  const signal = host.signal ?? new AbortController().signal;
  const chain = await interruptible(openBackendChain(setup, options, host), signal);
  const { backend } = chain.first;
  const { tariffs, pricesFollowModel } = setup;
  const prices =
    tariffs && pricesFollowModel && backend.measuresModel
      ? pricesOfRun(setup, backend, tariffs)
      : setup.prices;
  const header = resumed?.header ?? newHeader({ ...setup, prices }, backend);
  const folder = resumed?.folder ?? runFolder(setup.resultsDir, header.id);
  const journal = resumed ? reopenJournal(folder) : createJournal(folder, header, plan);
  try {
    if (resumed) journal.append(plan);
    const append = (event: Event): void => {
      journal.append(scenario.secrets.masked(event));
      if (event.type === "grade") host.onGrade?.();
    };
    const notify = (line: string): void => host.notify(scenario.secrets.masked(line));
    const shared = { ...(await sharedContext(setup, header, grader, host)), append, notify };
    await announce(setup, chain.first, shared.tokenizer, host);
    let failure: unknown;
    const end = await interruptible(runOnChain(chain, shared, setup, options.concurrency ?? 1), signal).then(
      (detail): End => ({ type: "end", cause: "done", detail }),
      (error) => {
        failure = error;
        return endOf(error, signal);
      },
    );
    append(await endWithPrices(end, setup, header, folder));
    // A program's own choice of model shows only in its first request, and is bad input all the same.
    if (failure instanceof NoPrice && readJournal(folder).spends.length === 0) throw failure;
    return folder;
  } finally {
    journal.close();
  }
}

/**
 * Runs the trials into a journal and returns the run's folder. A run that stops early is no error here:
 * its journal says why. `wrapGrader` lets a caller reuse check results.
 */
export async function executeRun(
  setup: Setup,
  options: RunOptions,
  host: Host,
  wrapGrader: (grader: Grader) => Grader = (grader) => grader,
): Promise<string> {
  const { scenario, requested, resumed } = setup;
  parseProviders(requested.provider);
  requireCommandConsent(scenario, requested.allowCommands);
  requireWritable(setup.resultsDir);
  const isComplete =
    resumed?.end?.cause === "done" && JSON.stringify(setup.plan) === JSON.stringify(resumed.plan);
  if (!isComplete) requirePrograms(scenario, setup.settings.offersTests && !setup.replayed);
  const grader = await openGrader(setup, host);
  try {
    if (resumed && !setup.replayed)
      await requireSamePrompts(resumed, await sharedContext(setup, resumed.header, grader, host));
    if (resumed && isComplete) {
      host.notify("That run is already complete. Give a larger --trials to extend it.");
      return resumed.folder;
    }
    if (options.resume && !resumed)
      host.notify(`There is no run in ${setup.resultsDir} to resume, so one starts.`);
    if (scenario.leftOutNote) host.notify(scenario.leftOutNote);
    if (setup.replayed && setup.replayed.header.scenario.repoHash !== scenario.repoHash)
      host.notify(
        "Warning: the repo has changed since the saved run, or this release reads it otherwise. The replies are graded on it as it is now.",
      );
    return await record(setup, options, host, wrapGrader(grader));
  } finally {
    await grader.close();
  }
}
