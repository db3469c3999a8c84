import { sum } from "../../core/sum.ts";
import type { Session } from "../../logs/session.ts";
import type { Paste, SubagentCost } from "../findings.ts";
import { type Pricing, recordedBill } from "../session/pricing.ts";
import type { RecordedCosts } from "../session/recorded.ts";
import { CODEX_CONFIG, claudeEnv } from "./paste.ts";

/** A class of a maker's models, with the newest of them and the setting that gives it to subagents. */
interface Tier {
  readonly word: string;
  readonly model: string;
  readonly paste: readonly Paste[];
}

/** Without the second variable, the Explore agent and any call that names a model keep their own. */
const claudeTier = (word: string, model: string): Tier => ({
  word,
  model,
  paste: claudeEnv({ CLAUDE_CODE_SUBAGENT_MODEL: word, CLAUDE_CODE_SUBAGENT_MODEL_FORCE: 1 }).paste,
});

const codexTier = (word: string, model: string): Tier => ({
  word,
  model,
  paste: [{ file: CODEX_CONFIG, text: `[agents]\ndefault_subagent_model = "${model}"` }],
});

/** By log format, the most expensive first. The top class is left out, as nothing moves down to it. */
export const SUBAGENT_TIERS: Readonly<Record<string, readonly Tier[]>> = {
  "claude-code": [
    claudeTier("opus", "claude-opus-5-6"),
    claudeTier("sonnet", "claude-sonnet-5-6"),
    claudeTier("haiku", "claude-haiku-5-5"),
  ],
  codex: [
    codexTier("sol", "gpt-6.2-sol"),
    codexTier("terra", "gpt-6.1-terra"),
    codexTier("luna", "gpt-6-luna"),
  ],
};

/** By a tier's model: what all of a session's priced subagent requests would cost on it. */
export type SubagentPrices = Readonly<Record<string, { readonly usd: number; readonly isAssumed: boolean }>>;

export function priceSubagents({ conversations, facts }: Session, ownPricing: Pricing): SubagentPrices {
  const billed = conversations
    .flatMap(({ isSubagent, requests }) => (isSubagent ? requests : []))
    .filter((request) => request.isCounted && ownPricing(request).terms.card);
  const [first] = billed;
  if (!first) return {};
  const entries = (SUBAGENT_TIERS[facts.client] ?? []).flatMap(({ model }) => {
    const { card, hourCard } = ownPricing({
      ...first,
      model,
      sentMs: undefined,
      tier: undefined,
      modelCost: undefined,
    }).tariff;
    const usd = sum(billed, ({ usage }) =>
      usage ? recordedBill(usage, { card, hourCard }).withCacheUsd : 0,
    );
    return card ? [[model, { usd, isAssumed: card.pricedAs !== undefined }]] : [];
  });
  return Object.fromEntries(entries);
}

type Log = Pick<RecordedCosts, "client" | "requests"> & { readonly subagentPrices: SubagentPrices };

function subagentsOf(client: string, logs: readonly Log[]): SubagentCost {
  const all = logs.flatMap(({ requests }) => requests);
  const byModel = new Map<string | undefined, number>();
  for (const { isSubagent, model, usd } of all)
    if (isSubagent) byModel.set(model, (byModel.get(model) ?? 0) + usd);
  const usd = sum([...byModel.values()]);
  const busiest = [...byModel].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";
  const tiers = SUBAGENT_TIERS[client] ?? [];
  const cheaper = tiers
    .slice(tiers.findIndex(({ word }) => busiest.includes(word)) + 1)
    .flatMap(({ model, paste }) => {
      const prices = logs.flatMap(({ subagentPrices }) => subagentPrices[model] ?? []);
      const isAssumed = prices.some((each) => each.isAssumed);
      return prices.length > 0 ? { model, usd: sum(prices, (each) => each.usd), isAssumed, paste } : [];
    })
    .find((each) => each.usd < usd);
  return { client, usd, sharePct: (100 * usd) / sum(all, (each) => each.usd), cheaper: cheaper ?? null };
}

/** One for each client whose subagents cost anything. The next cheaper class is that below the one they spent most on. */
export function subagentCosts(logs: readonly Log[]): SubagentCost[] {
  return [...new Set(logs.map(({ client }) => client))]
    .map((client) =>
      subagentsOf(
        client,
        logs.filter((log) => log.client === client),
      ),
    )
    .filter(({ usd }) => usd > 0)
    .sort((a, b) => b.usd - a.usd);
}
