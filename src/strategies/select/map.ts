import { renderExcerpt } from "../../conversation/transcript.ts";
import type { SelectPart } from "../types.ts";
import { queryOf, selectBySearch } from "./search.ts";

/** The outline takes what the search leaves of the budget, which is at least this share. */
const OUTLINE_SHARE = 0.25;

export function selectWithMap(budgetTokens: number): SelectPart {
  const search = selectBySearch(Math.floor(budgetTokens * (1 - OUTLINE_SHARE)));
  return async (view, helpers) => {
    const { outlineRepo } = await import("../search/outline.ts");
    const { excerpts } = await search(view, helpers);
    const usedTokens = helpers.count(excerpts.map((excerpt) => `${renderExcerpt(excerpt)}\n\n`).join(""));
    const query = queryOf(view, helpers, Math.max(0, budgetTokens - usedTokens));
    const skip = new Set([...query.skip, ...excerpts.map(({ path }) => path)]);
    return { excerpts: [...excerpts, ...(await outlineRepo(view.repo, { ...query, skip }))] };
  };
}
