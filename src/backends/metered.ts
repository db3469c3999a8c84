import type { Terms } from "../conversation/cost-terms.ts";
import type { Outcome } from "../conversation/exchange.ts";
import { Fault } from "../wire/fault.ts";
import type { Meter } from "./types.ts";

/** One attempt, under the cap. A failure counts as billed unless it is certain that no model ran. */
export async function metered(
  meter: Meter | undefined,
  terms: () => Terms,
  send: () => Promise<Outcome>,
): Promise<Outcome> {
  if (!meter) return send();
  const settle = await meter(terms());
  const outcome = await send().catch((error: unknown) => {
    settle(error instanceof Fault && error.isUnbilled ? "unbilled" : "lost");
    throw error;
  });
  const billedUsd = settle(outcome.kind === "reply" ? outcome : "lost");
  return outcome.kind === "reply" ? { ...outcome, billedUsd } : outcome;
}
