import { addBills, NO_BILL, ratesFor, type Usage } from "../accounting/prices/charge.ts";
import { type Account, tallyPlaceholder } from "./account.ts";
import type { Moment } from "./arm.ts";
import { outputBill } from "./pricing.ts";
import type { SpendingBook } from "./spending.ts";
import type { PricedArm } from "./tally.ts";

/** Takes the output count that a copy of a request has. */
export type CompleteOutput = (outputTokens: number) => void;

interface Books {
  readonly account: Account;
  readonly pricedArms: readonly PricedArm[];
  readonly primary: PricedArm;
  readonly spending: SpendingBook;
}

/** A file that was copied or cut during a reply has only its output so far. The rest is added where it was counted. */
export function outputCompleter(
  { asked, replyTokens }: Moment,
  { inputTokens, outputTokens: firstCount }: Usage,
  { account, pricedArms, primary, spending }: Books,
): CompleteOutput {
  let counted = firstCount;
  return (outputTokens) => {
    if (outputTokens <= counted) return;
    const restAt = ({ pricing }: PricedArm) =>
      outputBill(outputTokens - counted, inputTokens, pricing(asked).card);
    for (const priced of pricedArms)
      priced.total = { ...priced.total, bill: addBills(priced.total.bill, restAt(priced)) };
    account.recorded = addBills(account.recorded ?? NO_BILL, restAt(primary));
    spending.addOutput(restAt(primary).outputUsd);

    const { card } = primary.pricing(asked);
    const rate = card ? ratesFor(card, inputTokens).output : 0;
    tallyPlaceholder(account, replyTokens, counted, rate, -1);
    tallyPlaceholder(account, replyTokens, outputTokens, rate, 1);
    counted = outputTokens;
  };
}
