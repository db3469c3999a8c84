import { sum } from "../../core/sum.ts";
import type { Paste, SubagentCost } from "../findings.ts";
import type { Pricing } from "../session/pricing.ts";
import type { Priced, RecordedCosts } from "../session/recorded.ts";
import { liveTest } from "./live-test.ts";
import {
  classesBelow,
  MODEL_CLASSES,
  type ModelClass,
  nextCheaper,
  type OtherPrices,
  priceOn,
} from "./models.ts";
import { CODEX_CONFIG, claudeEnv } from "./paste.ts";

/** By log format: each class of models, with the setting that gives it to subagents. */
export const SUBAGENT_TIERS: Readonly<
  Record<string, readonly (ModelClass & { readonly paste: readonly Paste[] })[]>
> = {
  // Without the second variable, the Explore agent and any call that names a model keep their own.
  "claude-code": MODEL_CLASSES.claude.map((each) => ({
    ...each,
    paste: claudeEnv({ CLAUDE_CODE_SUBAGENT_MODEL: each.word, CLAUDE_CODE_SUBAGENT_MODEL_FORCE: 1 }).paste,
  })),
  codex: MODEL_CLASSES.gpt.map((each) => ({
    ...each,
    paste: [{ file: CODEX_CONFIG, text: `[agents]\ndefault_subagent_model = "${each.model}"` }],
  })),
};

export const priceSubagents = (client: string, priced: readonly Priced[], ownPricing: Pricing): OtherPrices =>
  priceOn(
    SUBAGENT_TIERS[client] ?? [],
    priced.filter(({ isSubagent }) => isSubagent),
    ownPricing,
  );

type Log = Pick<RecordedCosts, "client" | "requests"> & { readonly subagentPrices: OtherPrices };

function subagentsOf(client: string, logs: readonly Log[]): SubagentCost {
  const all = logs.flatMap(({ requests }) => requests);
  const byModel = new Map<string | undefined, number>();
  for (const { isSubagent, model, usd } of all)
    if (isSubagent) byModel.set(model, (byModel.get(model) ?? 0) + usd);
  const usd = sum([...byModel.values()]);
  const busiest = [...byModel].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";
  const tiers = SUBAGENT_TIERS[client] ?? [];
  const found = nextCheaper(
    classesBelow(busiest, tiers),
    logs.map(({ subagentPrices }) => subagentPrices),
    usd,
  );
  const cheaper = found && {
    model: found.model,
    usd: found.usd,
    isAssumed: found.isAssumed,
    paste: tiers.find(({ model }) => model === found.model)?.paste ?? [],
    test: client === "claude-code" ? liveTest(client, { option: `subagent-model:${found.word}` }) : null,
  };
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
