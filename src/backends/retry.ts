import { setTimeout as delay } from "node:timers/promises";
import { Fault, type FaultKind } from "../wire/fault.ts";
import type { ConnectOptions } from "./providers.ts";

/** The wait before each retry, where the server names none. */
const BACKOFF_MS = [1000, 2000, 4000, 8000, 10_000];
/** Per-minute limits clear well within this. A longer wait is better spent on the next backend. */
const MAX_WAIT_MS = 120_000;
const MIN_WAIT_MS = 100;
/** Each hang costs a whole timeout, so it gets fewer retries. */
const MAX_HANG_RETRIES = 2;

const PASSING: readonly FaultKind[] = ["rate-limit", "outage", "unreachable", "timeout"];

export type Retrier = <T>(attempt: () => Promise<T>) => Promise<T>;

/**
 * Retries for all calls on one backend. They share each pause, and after a rate limit they return one at
 * a time, one more for each success. Rate limits count against the backend rather than the call, so no
 * call fails for losing the race to others. Once one call gives up, all reject with its fault.
 */
export function createRetrier(label: string, options: Pick<ConnectOptions, "notify" | "sleep">): Retrier {
  const lost = new AbortController();
  const queue: (() => void)[] = [];
  let inFlight = 0;
  let maxInFlight = Number.POSITIVE_INFINITY;
  let openPauses = 0;
  let pausesBegun = 0;
  let rateLimitsInARow = 0;

  function admitWaiting(): void {
    while (queue.length > 0 && (lost.signal.aborted || (openPauses === 0 && inFlight < maxInFlight))) {
      inFlight++;
      queue.shift()?.();
    }
  }

  async function pause(waitMs: number): Promise<void> {
    openPauses++;
    // The timer rejects only when the backend is lost, which the waiting calls report.
    await (options.sleep?.(waitMs) ?? delay(waitMs, undefined, { signal: lost.signal }).catch(() => {}));
    openPauses--;
    admitWaiting();
  }

  function giveUp(fault: Fault, note = ""): never {
    lost.abort(new Fault(fault.kind, fault.message + note));
    throw lost.signal.reason;
  }

  /** Begins the pause before the given retry, or gives up. */
  function backOff(fault: Fault, retry: number, maxRetries: number, announce: boolean): void {
    if (retry > maxRetries) giveUp(fault, ` (gave up after ${retry} attempts)`);
    const waitMs = Math.max(MIN_WAIT_MS, fault.retryAfterMs ?? BACKOFF_MS[retry - 1] ?? 0);
    const seconds = Math.ceil(waitMs / 100) / 10;
    if (waitMs > MAX_WAIT_MS)
      giveUp(fault, ` (it asks for a wait of ${seconds} s; the limit is ${MAX_WAIT_MS / 1000})`);
    if (announce) {
      pausesBegun++;
      options.notify(
        `${label}: ${fault.message} - waiting ${seconds} s before retry ${retry} of ${maxRetries}`,
      );
    }
    void pause(waitMs);
  }

  return async (attempt) => {
    let failures = 0;
    let hangs = 0;
    for (;;) {
      await new Promise<void>((admit) => {
        queue.push(admit);
        admitWaiting();
      });
      const pausesAtStart = pausesBegun;
      try {
        lost.signal.throwIfAborted();
        const result = await attempt();
        rateLimitsInARow = 0;
        maxInFlight++;
        return result;
      } catch (fault) {
        lost.signal.throwIfAborted();
        if (!(fault instanceof Fault)) throw fault;
        if (!PASSING.includes(fault.kind)) giveUp(fault);
        // A request that was already under way when a pause began reports the same trouble again.
        const isNews = pausesAtStart === pausesBegun;
        if (fault.kind === "rate-limit") {
          maxInFlight = 1;
          if (isNews) rateLimitsInARow++;
          backOff(fault, rateLimitsInARow, BACKOFF_MS.length, isNews);
        } else if (fault.kind === "timeout") backOff(fault, ++hangs, MAX_HANG_RETRIES, isNews);
        else backOff(fault, ++failures, BACKOFF_MS.length, isNews);
      } finally {
        inFlight--;
        admitWaiting();
      }
    }
  };
}
