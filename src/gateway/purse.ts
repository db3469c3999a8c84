import { billedUsd, type Tariff, worstCaseUsd } from "../accounting/prices/tariff.ts";
import type { Meter } from "../backends/types.ts";
import type { Terms } from "../conversation/cost-terms.ts";
import type { Tokenizer } from "../conversation/tokenizer.ts";
import { StoppedError } from "../core/errors.ts";
import { formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import type { Event } from "../journal/events.ts";
import type { Spend } from "../journal/record.ts";

export class CapReached extends StoppedError {}

/** Keeps a run inside `--max-usd`. Each request's worst case is in the journal before the request is sent. */
export interface Purse {
  readonly maxUsd: number;
  /** Without the requests in flight. */
  spentUsd(): number;
  /** Once the signal aborts, the meter lets nothing more be sent. */
  meter(signal: AbortSignal): Meter;
}

export interface PurseContext {
  readonly maxUsd: number;
  /** What earlier sittings spent. */
  readonly earlier: readonly Spend[];
  readonly tokenizer: Pick<Tokenizer, "count">;
  /** Throws for a model with no price. */
  tariffOf(model: string): Tariff;
  append(event: Event): void;
}

/** Up to an amount that `formatUsd` shows exactly. */
function roundedUp(usd: number): number {
  const step = Math.min(0.01, 10 ** (Math.floor(Math.log10(usd)) - 1));
  return Math.ceil(usd / step) * step;
}

export function openPurse({ maxUsd, earlier, tokenizer, tariffOf, append }: PurseContext): Purse {
  const inFlight = new Map<Promise<void>, number>();
  let spentUsd = sum(earlier, ({ usd }) => usd);
  let holds = earlier.length;
  /** An account can be set to the dearer tier, which shows only in a reply. */
  let usualTier: Terms["tier"];
  let overrun: StoppedError | undefined;

  function capReached(worstUsd: number): CapReached {
    const least = formatUsd(roundedUp(spentUsd + worstUsd))
      .slice(1)
      .replaceAll(",", "");
    const [cap, most] = [`--max-usd ${maxUsd}`, formatUsd(roundedUp(worstUsd))];
    return new CapReached(
      holds === 0
        ? `The first request could cost up to ${most}, which is over ${cap}, so nothing was sent, and the whole run needs more. The least cap that would send it is --max-usd ${least}.`
        : `The next request could cost up to ${most}, and ${formatUsd(spentUsd)} of ${cap} is spent. To go on, raise --max-usd to ${least} or more.`,
    );
  }

  const meter =
    (signal: AbortSignal): Meter =>
    async (terms) => {
      const tariff = tariffOf(terms.model);
      let usd: number;
      for (;;) {
        signal.throwIfAborted();
        if (overrun) throw overrun;
        usd = worstCaseUsd({ ...terms, tier: terms.tier ?? usualTier }, tariff, tokenizer);
        if (spentUsd + sum([...inFlight.values()]) + usd <= maxUsd) break;
        if (inFlight.size === 0) throw capReached(usd);
        await Promise.race(inFlight.keys());
      }
      const hold = ++holds;
      append({ type: "hold", hold, usd });
      let release = (): void => {};
      const settled = new Promise<void>((resolve) => {
        release = resolve;
      });
      inFlight.set(settled, usd);

      return (ending) => {
        const reply = typeof ending === "object" ? ending : undefined;
        const known = ending === "unbilled" ? 0 : reply && billedUsd(reply, tariff);
        const cost = known ?? usd;
        spentUsd += cost;
        inFlight.delete(settled);
        release();
        if (reply?.tier && reply.tier !== "flex" && !terms.tier) usualTier = reply.tier;
        if (cost > usd && spentUsd + sum([...inFlight.values()]) > maxUsd) {
          overrun = new CapReached(
            `The provider billed ${formatUsd(cost)} for a request that should have cost at most ${formatUsd(usd)}, which takes the run past --max-usd ${maxUsd}. Check the model's price and the account's service tier.`,
          );
        }
        if (known !== undefined) append({ type: "settle", hold, usd: known });
        return known;
      };
    };

  return { maxUsd, spentUsd: () => spentUsd, meter };
}
