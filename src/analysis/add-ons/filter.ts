import { NO_BILL } from "../../accounting/prices/charge.ts";
import type { AddOnFile } from "../../agents/add-on/add-on-file.ts";
import { AddOnFailure } from "../../agents/add-on/failure.ts";
import { isFiltered, openFilter } from "../../agents/add-on/filter.ts";
import { sum } from "../../core/sum.ts";
import type { Part } from "../../logs/session.ts";
import { rewrittenPart } from "../session/history.ts";
import { spread } from "../session/spending.ts";
import { whatIfOf } from "../session/what-if.ts";
import type { Loaded, Replayed, Replayer, Supervisor } from "./replay.ts";

async function replay(file: AddOnFile, supervisor: Supervisor, loaded: Loaded): Promise<Replayed> {
  // The results that some request carried, in the order in which they arrived.
  const due = loaded.sent.flatMap((sent) => {
    const { conversation } = sent;
    const costs = spread(sent);
    return conversation.requests
      .slice(0, -1)
      .flatMap(({ opening, answer }) => [...opening, ...answer])
      .flatMap((part) => {
        const { role, entry, content } = part;
        const isDue = role === "result" && entry?.kind === "tool" && isFiltered(file, entry);
        return isDue ? { part, entry, conversation, usd: costs.get(content)?.usd ?? 0 } : [];
      });
  });

  const changed = new Map<Part, Part>();
  let tried = 0;
  const filter = openFilter(file);
  try {
    for (const { part, entry, conversation } of due) {
      if (supervisor.isOver()) break;
      tried++;
      try {
        const result = await filter.apply(entry, supervisor.signal);
        if (result !== entry.result)
          changed.set(
            part,
            rewrittenPart(["result", result], conversation, { original: part, tokenize: loaded.tokenize }),
          );
        supervisor.note();
      } catch (error) {
        if (!(error instanceof AddOnFailure)) throw error;
        supervisor.note(error);
      }
    }
  } finally {
    filter.close();
  }

  const policy = { limit: (result: Part): Part => changed.get(result) ?? result };
  const { usdWithRereads, blindEdits } = await whatIfOf(file.name, policy, loaded, NO_BILL);
  const asSentUsd = sum(loaded.sent, ({ bill }) => bill.withCacheUsd);
  const costOf = (results: typeof due): number => sum(results, ({ usd }) => usd);
  return {
    // A request that slips under a price tier is luck, so no more is credited than the changed text cost.
    usdSaved: Math.min(asSentUsd - usdWithRereads, costOf(due.filter(({ part }) => changed.has(part)))),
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
