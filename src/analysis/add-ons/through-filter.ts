import { NO_BILL } from "../../accounting/prices/charge.ts";
import type { AddOnFile } from "../../agents/add-on/add-on-file.ts";
import { AddOnFailure } from "../../agents/add-on/failure.ts";
import { isFiltered, openFilter } from "../../agents/add-on/filter.ts";
import type { Entry } from "../../conversation/transcript.ts";
import { sum } from "../../core/sum.ts";
import { capResults } from "../../strategies/history/cap.ts";
import { DEFAULT_SUMMARY_TOKENS } from "../defaults.ts";
import { spread } from "../explaining/spending.ts";
import type { SizedConversation } from "../measuring/measure.ts";
import { price } from "../pricing/price.ts";
import { rewriteBy } from "../rewriting/rewrite.ts";
import { countedBill, whatIfOf } from "../rewriting/what-if.ts";
import type { Loaded, Replayed, Replayer, Supervisor } from "./replay.ts";

/** The results that some request carried, in the order in which they arrived. */
const resultsIn = ({ sized }: SizedConversation): Extract<Entry, { kind: "tool" }>[] =>
  sized.flatMap(({ newest }) => newest?.entries.filter((entry) => entry.kind === "tool") ?? []);

async function replay(file: AddOnFile, supervisor: Supervisor, loaded: Loaded): Promise<Replayed> {
  const { session, rates, paid, counter } = loaded;
  const costs = new Map<Entry | undefined, number>();
  for (const conversation of session.conversations)
    for (const [{ tool }, { usd }] of spread(conversation, paid)) costs.set(tool, usd);
  const due = session.conversations
    .filter(({ requests }) => requests.some(({ isCounted }) => isCounted))
    .flatMap(resultsIn)
    .filter((entry) => isFiltered(file, entry));

  const changed = new Map<Entry, string>();
  let tried = 0;
  const filter = openFilter(file);
  try {
    for (const entry of due) {
      if (supervisor.isOver()) break;
      tried++;
      try {
        const result = await filter.apply(entry, supervisor.signal);
        if (result !== entry.result) changed.set(entry, result);
        supervisor.note();
      } catch (error) {
        if (!(error instanceof AddOnFailure)) throw error;
        supervisor.note(error);
      }
    }
  } finally {
    filter.close();
  }

  const asRecorded = countedBill(session, price(session, rates), NO_BILL);
  const rewrite = rewriteBy({
    name: file.name,
    history: capResults((entry) => changed.get(entry) ?? entry.result),
    touches: (conversation) => resultsIn(conversation).some((entry) => changed.has(entry)),
  });
  const terms = { rates, counter, summaryTokens: DEFAULT_SUMMARY_TOKENS, common: NO_BILL, asRecorded };
  const { usdWithRereads, blindEdits } = await whatIfOf(file.name, rewrite, session, terms);
  const costOf = (entries: readonly Entry[]): number => sum(entries, (entry) => costs.get(entry) ?? 0);
  return {
    // A request that slips under a price tier is luck, so no more is credited than the changed text cost.
    usdSaved: Math.min(asRecorded.withCacheUsd - usdWithRereads, costOf([...changed.keys()])),
    shareRun: tried === due.length ? 1 : costOf(due.slice(0, tried)) / (costOf(due) || 1),
    hasChanged: changed.size > 0,
    blindEdits,
    addedCacheBreaks: 0,
  };
}

/** Each result goes through the filter once, as it arrives, so no cache breaks. Each session gets a new home. */
export const throughFilter = (file: AddOnFile, supervisor: Supervisor): Replayer => ({
  replay: (loaded) => replay(file, supervisor, loaded),
});
