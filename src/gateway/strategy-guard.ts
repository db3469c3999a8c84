import { z } from "zod";
import type { Outcome } from "../conversation/exchange.ts";
import { PURPOSES, type Purpose, type TextMessage } from "../conversation/messages.ts";
import { withoutThinking } from "../conversation/thinking.ts";
import { messageOf, StoppedError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Helpers } from "../strategies/types.ts";

const MAX_HELPER_CALLS = 20;
const MAX_IDLE_SECONDS = 300;

export class StrategyFailure extends StoppedError {}

/** A helper call did not fit, which fails the step like any other overflow. */
export class HelperOverflow extends Error {}

const askSchema = z.tuple([
  z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })).min(1),
  z.enum(PURPOSES).exclude(["step"]).catch("helper"),
]);

interface Guarded<T> {
  /** Names the strategy and the step in errors. */
  readonly where: string;
  count(text: string): number;
  call(messages: readonly TextMessage[], purpose: Purpose): Promise<Outcome>;
  work(helpers: Helpers): Promise<T>;
}

/**
 * Runs a strategy's parts for one step. When a call fails, the strategy's `ask` never returns and the failure
 * goes straight to the run, so that no `catch` in a plug-in can hide an outage or keep a loop alive.
 */
export function guardStrategy<T>({ where, count, call, work }: Guarded<T>): Promise<T> {
  let idleTimer: NodeJS.Timeout | undefined;
  let isOpen = true;
  return new Promise<T>((resolve, reject) => {
    const never = new Promise<never>(() => {});
    let asked = 0;
    // Calls go one at a time, so that their order in the journal is the same on every run.
    let queue: Promise<unknown> = Promise.resolve();

    const finish = (settle: () => void): void => {
      isOpen = false;
      queue.then(settle);
    };
    const fail = (cause: string): void => finish(() => reject(new StrategyFailure(`${where} ${cause}`)));
    const watch = (): void => {
      if (isOpen)
        idleTimer = setTimeout(
          () => fail(`did not return within ${MAX_IDLE_SECONDS} s.`),
          MAX_IDLE_SECONDS * 1000,
        );
    };

    const ask: Helpers["ask"] = (messages, purpose) => {
      if (!isOpen) return never;
      const parsed = askSchema.safeParse([messages, purpose]);
      if (!parsed.success) fail("called ask() wrongly. Give it a list of { role, content } messages.");
      else if (++asked > MAX_HELPER_CALLS)
        fail(`asked the model more than ${MAX_HELPER_CALLS} times in one step. Bound its loop.`);
      else {
        const answer = queue
          .then(async () => {
            clearTimeout(idleTimer);
            const outcome = await call(...parsed.data);
            if (outcome.kind === "overflow")
              throw new HelperOverflow(`the ${parsed.data[1]} call: ${outcome.detail}`);
            watch();
            return withoutThinking(outcome.text);
          })
          .catch((error) => {
            reject(error);
            return never;
          });
        queue = answer;
        return answer;
      }
      return never;
    };

    watch();
    work({ count, ask }).then(
      (result) => finish(() => resolve(result)),
      (error) => fail(`failed: ${oneLine(messageOf(error), 400)}`),
    );
  }).finally(() => {
    isOpen = false;
    clearTimeout(idleTimer);
  });
}
