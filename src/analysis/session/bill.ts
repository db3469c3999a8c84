import { billOf, openLedger, type Terms } from "../../accounting/ledger.ts";
import { addBills, type Bill, NO_BILL, NO_USAGE, ratesFor } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { RecordedRun, RecordedUsage } from "../../logs/formats/reader.ts";
import { type Conversation, type Part, type Request, requestsIn, type Session } from "../../logs/session.ts";
import { outputBill, type Pricing, recordedBill, type Tariff } from "./pricing.ts";

// What a conversation's prompts cost, as recorded or replayed. The logged replies always cost the same, and are left out.

/** One call to the model, as its difference from the conversation's previous one. */
export interface Prompt {
  /** The logged request that it is, or is made for. */
  readonly request: Request;
  /** A policy adds the others: that request again after a compaction or a re-read, and a helper's, which has no parts. */
  readonly purpose: "logged" | "compaction" | "reread" | "helper";
  /** How many of the previous call's parts open it. */
  readonly kept: number;
  readonly added: readonly Part[];
  readonly inputTokens: number;
  /** Output that the log does not hold: a summary, or the calls that read again. */
  readonly outputTokens: number;
  /** The policy has changed something that was sent before. */
  readonly changesPast: boolean;
}

/** How one request is billed at one price. */
export interface Rate {
  readonly terms: Terms;
  readonly tariff: Tariff;
  /** Those of the model that really served it. */
  readonly ownTerms: Terms;
  /** The recorded input bill, where the log holds usage. */
  readonly recorded: Bill | undefined;
  /** What the cache did with the real request, where that holds at this price. */
  readonly anchor: RecordedUsage | undefined;
}

export type Rates = (request: Request) => Rate;

const cachesAlike = (a: CacheRules | null, b: CacheRules | null): boolean =>
  a?.match === b?.match && a?.lifetimeSeconds === b?.lifetimeSeconds && a?.stepTokens === b?.stepTokens;

/** How many of a bill's writes were paid at the one-hour rate. */
function hourWritesIn(
  { inputTokens, cacheWriteTokens, cacheWriteUsd }: Bill,
  { card, hourCard }: Tariff,
): number {
  const [short = 0, hour = 0] = [card, hourCard].map(
    (each) => each && ratesFor(each, inputTokens).cacheWrite,
  );
  return hour > short ? Math.round((cacheWriteUsd * 1e6 - cacheWriteTokens * short) / (hour - short)) : 0;
}

/** A journal records no usage, so the run's own accounting gives it: the same counts, clock and breakpoints. */
async function anchorToRun({ header, attempt, arm }: RecordedRun, rates: Map<Request, Rate>): Promise<void> {
  const { armTrialOf } = await import("../../accounting/results/arm-trial.ts");
  const { loadTokenizer } = await import("../../conversation/tokenizer.ts");
  const prices = [...new Set([...rates.values()].flatMap(({ terms }) => terms.card ?? []))];
  const tokenizer = await loadTokenizer(header.settings.encoding);
  const { charges } = armTrialOf(attempt, arm, { header, prices, tokenizer });
  for (const [request, rate] of rates) {
    const bill = rate.terms.card && charges[request.callIndex ?? -1]?.bills[prices.indexOf(rate.terms.card)];
    rates.set(request, {
      ...rate,
      anchor: bill && { ...bill, hourWriteTokens: hourWritesIn(bill, rate.tariff) },
    });
  }
}

/** `ownPricing` takes each request as its own model. */
export async function ratesOf(session: Session, pricing: Pricing, ownPricing: Pricing): Promise<Rates> {
  const rates = new Map<Request, Rate>();
  for (const request of requestsIn(session)) {
    const { usage } = request;
    const { terms, tariff } = pricing(request);
    const ownTerms = pricing === ownPricing ? terms : ownPricing(request).terms;
    const recorded = usage && recordedBill({ ...usage, outputTokens: 0 }, tariff);
    const anchor = cachesAlike(terms.rules, ownTerms.rules) ? usage : undefined;
    rates.set(request, { terms, tariff, ownTerms, recorded, anchor });
  }
  if (session.run) await anchorToRun(session.run, rates);
  return (request) => rates.get(request) as Rate;
}

/** A what-if's request, beside the real one. */
interface Variation {
  readonly inputTokens: number;
  readonly fixedTokens: number;
  /** The size of the request before, really and in the what-if. */
  readonly realBefore: number;
  readonly ownBefore: number;
  /** Where the what-if changed what it had already sent: what the simulator finds still cached. */
  readonly afterRewrite: number | undefined;
}

/** How far the what-if reads, if its cache gives out at the same place in the conversation as the real one did. */
function readUpTo(realRead: number, { fixedTokens, realBefore, ownBefore }: Variation): number {
  if (realRead <= fixedTokens) return realRead;
  if (realRead >= realBefore) return ownBefore + realRead - realBefore;
  return fixedTokens + ((realRead - fixedTokens) * (ownBefore - fixedTokens)) / (realBefore - fixedTokens);
}

/**
 * A what-if's input usage, with the real request's warm start, breaks and misses. A request that equals the real one
 * gets the real usage, so every difference is the what-if's own.
 */
function anchoredUsage(real: RecordedUsage, rules: CacheRules | null, variation: Variation): RecordedUsage {
  const { inputTokens, fixedTokens, afterRewrite = Number.POSITIVE_INFINITY } = variation;
  const reach = Math.min(
    readUpTo(real.cacheReadTokens, variation),
    Math.max(afterRewrite, fixedTokens),
    inputTokens,
  );
  const least = Math.min(rules?.minPrefixTokens ?? 0, real.cacheReadTokens);
  const cacheReadTokens = reach < least ? 0 : Math.round(reach);
  const writes = real.cacheWriteTokens > 0 || (real.cacheReadTokens > 0 && rules?.match === "breakpoint");
  const freshTokens = real.inputTokens - real.cacheReadTokens - real.cacheWriteTokens;
  const cacheWriteTokens =
    writes && inputTokens >= least ? Math.max(0, inputTokens - cacheReadTokens - freshTokens) : 0;
  const hourShare = real.cacheWriteTokens > 0 ? real.hourWriteTokens / real.cacheWriteTokens : 0;
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: cacheWriteTokens * hourShare,
    outputTokens: 0,
  };
}

/** Call the result for each prompt in turn. It gives the bill by the provider's cache rules alone. */
export function openSimulator({ earlier, prefix }: Conversation): (prompt: Prompt, terms: Terms) => Bill {
  const ledger = openLedger<Part>();
  let warmedBy = earlier;
  const enter = ({ model, atSeconds }: Request, kept: number, added: readonly Part[], terms: Terms): Bill =>
    ledger.enter({ model, atSeconds, kept, added, fixedBlocks: 1 }, terms);
  return ({ request, purpose, kept, added }, terms) => {
    // A compaction leaves the fixed prefix in the cache.
    if (warmedBy) enter(warmedBy, 0, [prefix[0]], terms);
    warmedBy = undefined;
    if (purpose === "logged" && (request.isRewritten || request.resumed)) ledger.restart();
    return enter(request, kept, added, terms);
  };
}

/** A call that follows another at once finds what they share in the cache, and stores the rest. */
function followUpBill(inputTokens: number, sharedTokens: number, { card, rules }: Terms): Bill {
  const cacheReadTokens = rules && sharedTokens >= rules.minPrefixTokens ? sharedTokens : 0;
  const cacheWriteTokens = rules?.match === "breakpoint" ? inputTokens - cacheReadTokens : 0;
  return billOf({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens: 0 }, card);
}

/** The bill of the prompts that are sent for the counted requests. It follows the real cache wherever it can. */
export function billPrompts(conversation: Conversation, prompts: readonly Prompt[], rates: Rates): Bill {
  const isAsCached = ({ changesPast, request }: Prompt): boolean => !changesPast && !!rates(request).anchor;
  const simulate = prompts.every(isAsCached) ? undefined : openSimulator(conversation);
  const fixedTokens = conversation.prefix[0].tokens;
  let [loggedTokens, realBefore, ownBefore] = [0, 0, 0];

  function billFor(prompt: Prompt): Bill {
    const { request, purpose, inputTokens, outputTokens } = prompt;
    const { anchor, terms, tariff } = rates(request);
    if (purpose === "helper") return billOf({ ...NO_USAGE, inputTokens, outputTokens }, terms.card);
    const simulated = simulate?.(prompt, terms);
    const afterRewrite = prompt.changesPast ? simulated?.cacheReadTokens : undefined;
    const variation = { inputTokens, fixedTokens, realBefore, ownBefore, afterRewrite };
    realBefore = request.inputTokens;
    ownBefore = inputTokens;
    if (purpose === "logged") {
      loggedTokens = inputTokens;
      return anchor
        ? recordedBill(anchoredUsage(anchor, terms.rules, variation), tariff)
        : (simulated ?? NO_BILL);
    }
    const usesCache = !anchor || anchor.cacheReadTokens + anchor.cacheWriteTokens > 0;
    const cachedTokens = purpose === "compaction" ? fixedTokens : variation.ownBefore;
    const input = usesCache
      ? (simulated ?? followUpBill(inputTokens, cachedTokens, terms))
      : billOf({ ...NO_USAGE, inputTokens }, terms.card);
    // The summary or the calls were the answer to the logged request, so they take its tier.
    return addBills(input, outputBill(outputTokens, loggedTokens, terms.card));
  }

  return prompts.reduce((total, prompt) => {
    const bill = billFor(prompt);
    return prompt.request.isCounted ? addBills(total, bill) : total;
  }, NO_BILL);
}
