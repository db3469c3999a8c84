import { formatCount } from "../core/format.ts";
import { plural } from "../core/text.ts";
import { TokenLimitReached } from "../gateway/token-budget.ts";
import type { Plan } from "../journal/events.ts";
import { type Attempt, isComplete } from "../journal/record.ts";
import type { RunContext } from "./context.ts";
import { cannotGiveVerdict, forecast, isSettled, meanTokens, meanUsd, tallyOf } from "./stopping.ts";
import { runTrial } from "./trial.ts";

export interface Schedule {
  readonly plan: Plan;
  readonly trialNumbers: readonly number[];
  readonly concurrency: number;
  /** What earlier sittings did on this backend. */
  readonly recorded: readonly Attempt[];
  begin(trial: number): Attempt;
}

/**
 * Runs the planned trials on one backend, and says why an automatic run stopped. After a failure no new call
 * starts, but those in flight are awaited and journalled before it is thrown.
 */
export async function runTrials(shared: RunContext, schedule: Schedule): Promise<string | undefined> {
  const { plan, concurrency, recorded } = schedule;
  const halt = new AbortController();
  const context = { ...shared, signal: AbortSignal.any([shared.signal, halt.signal]) };
  const isAuto = plan.trials === "auto";
  const tallies = recorded
    .filter((each) => isComplete(each, context.header))
    .map((each) => tallyOf(each, context));
  const waiting = schedule.trialNumbers.filter((number) => !tallies.some(({ trial }) => trial === number));
  const begun = (trial: number): Attempt | undefined => recorded.find((attempt) => attempt.trial === trial);
  const inFlight = new Set<Promise<void>>();

  const fitsBudget = (): boolean => context.budget.remaining() >= (inFlight.size + 1) * meanTokens(tallies);
  const mayStart = (trial: number): boolean => {
    if (halt.signal.aborted || inFlight.size >= concurrency) return false;
    if (begun(trial)) return true;
    // Trials that share the last of the money would all be left unfinished.
    const leftUsd = context.purse
      ? context.purse.maxUsd - context.purse.spentUsd()
      : Number.POSITIVE_INFINITY;
    if (inFlight.size > 0 && leftUsd < (inFlight.size + 1) * meanUsd(tallies)) return false;
    // Until one trial has shown its size, starting more could spend the limit without finishing any.
    const goesAlone =
      (plan.maxTokens !== undefined && tallies.length === 0) || (isAuto && cannotGiveVerdict(context));
    return !(goesAlone && inFlight.size > 0) && fitsBudget() && !(isAuto && isSettled(tallies, context));
  };
  const play = async (trial: number): Promise<void> => {
    const attempt = begun(trial) ?? schedule.begin(trial);
    await runTrial(context, attempt);
    tallies.push(tallyOf(attempt, context));
    const expectation = isAuto && forecast(tallies, context, plan.maxTrials, concurrency);
    if (expectation) context.notify(expectation);
  };

  do {
    while (waiting[0] !== undefined && mayStart(waiting[0])) {
      const running: Promise<void> = play(waiting.shift() as number)
        .catch((error) => halt.abort(error))
        .finally(() => inFlight.delete(running));
      inFlight.add(running);
    }
  } while (inFlight.size > 0 && (await Promise.race(inFlight).then(() => true)));

  const cutByLimit = halt.signal.reason instanceof TokenLimitReached;
  if (!cutByLimit || !isAuto || tallies.length === 0) halt.signal.throwIfAborted();
  const after = `after ${plural(tallies.length, "trial")}`;
  if (isAuto && isSettled(tallies, context)) return `Stopped ${after}, as more would not change the verdict.`;
  if (waiting.length === 0 && !cutByLimit) return isAuto ? `Stopped at --max-trials, ${after}.` : undefined;
  const limit = `--max-tokens ${formatCount(plan.maxTokens ?? 0)}`;
  if (isAuto && tallies.length > 0) return `Stopped ${after}, as another would pass ${limit}.`;
  throw new TokenLimitReached(`Another trial would pass ${limit}. Raise it to go on.`);
}
