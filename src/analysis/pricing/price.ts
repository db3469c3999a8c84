import { billOf, openLedger } from "../../accounting/ledger.ts";
import { addBills, type Bill, NO_BILL, NO_USAGE } from "../../accounting/prices/charge.ts";
import type { Request } from "../../logs/session.ts";
import { type LogBlock, type Prompt, shorten } from "../measuring/blocks.ts";
import type { SizedConversation, SizedRequest, SizedSession } from "../measuring/measure.ts";
import { anchoredUsage } from "./anchor.ts";
import { outputBill, recordedBill } from "./prices.ts";
import type { Rate } from "./rates.ts";

/** Call the result for each prompt in turn. It gives the bill by the provider's cache rules alone. */
function openSimulator({ sized, earlier }: SizedConversation): (prompt: Prompt, rate: Rate) => Bill {
  const ledger = openLedger<LogBlock>();
  const blocks: LogBlock[] = [];
  const enter = (
    { model, atSeconds }: Request,
    sent: LogBlock[],
    { kept, inputTokens }: Prompt,
    { terms }: Rate,
  ) =>
    ledger.enter(
      { model, blocks: sent, unchangedBlocks: kept, fixedBlocks: 1, atSeconds, inputTokens, outputTokens: 0 },
      terms,
    );
  return (prompt, rate) => {
    const { request, rewritten, prefix } = sized[prompt.turn] as SizedRequest;
    // A compaction leaves the fixed prefix in the cache.
    if (blocks.length === 0 && earlier) enter(earlier.request, prefix.slice(0, 1), prompt, rate);
    if (prompt.purpose === "logged" && (rewritten || request.resumed)) ledger.restart();
    shorten(blocks, prompt.kept);
    for (const block of prompt.added) blocks.push(block);
    return enter(request, blocks, prompt, rate);
  };
}

function priceConversation(conversation: SizedConversation, rates: readonly Rate[], bills: Bill[]): void {
  const { sized, prompts } = conversation;
  const isAsCached = ({ purpose, changesPast, turn }: Prompt): boolean =>
    purpose === "logged" && !changesPast && !!rates[(sized[turn] as SizedRequest).index]?.anchor;
  const simulate = prompts.every(isAsCached) ? undefined : openSimulator(conversation);
  let [loggedTokens, ownBefore] = [0, 0];

  function billFor(prompt: Prompt, rate: Rate): Bill {
    const { turn, purpose, inputTokens, outputTokens } = prompt;
    const { anchor, terms } = rate;
    if (purpose === "helper") return billOf({ ...NO_USAGE, inputTokens, outputTokens }, terms.card);
    const simulated = simulate?.(prompt, rate) ?? NO_BILL;
    if (purpose !== "logged") {
      const usesCache = !anchor || anchor.cacheReadTokens + anchor.cacheWriteTokens > 0;
      const input = usesCache ? simulated : billOf({ ...NO_USAGE, inputTokens }, terms.card);
      // The summary or the calls were the answer to the logged request, so they take its tier.
      return addBills(input, outputBill(outputTokens, loggedTokens, terms.card));
    }
    loggedTokens = inputTokens;
    if (!anchor) return simulated;
    const usage = anchoredUsage(anchor, terms.rules, {
      inputTokens,
      fixedTokens: sized[turn]?.prefix[0]?.tokens ?? 0,
      realBefore: sized[turn - 1]?.inputTokens ?? 0,
      ownBefore,
      afterRewrite: prompt.changesPast ? simulated.cacheReadTokens : undefined,
    });
    return recordedBill(usage, rate.tariff);
  }

  for (const prompt of prompts) {
    const { index } = sized[prompt.turn] as SizedRequest;
    const bill = billFor(prompt, rates[index] as Rate);
    if (prompt.purpose !== "helper") ownBefore = prompt.inputTokens;
    bills[index] = bills[index] === NO_BILL ? bill : addBills(bills[index] as Bill, bill);
  }
}

/**
 * The one price of a session, as recorded or rewritten: for each logged request, counted or not, what was sent for it. The logged
 * replies cost the same under every rewrite, and are left out.
 */
export function price({ conversations }: SizedSession, rates: readonly Rate[]): Bill[] {
  const bills = rates.map(() => NO_BILL);
  for (const conversation of conversations) priceConversation(conversation, rates, bills);
  return bills;
}
