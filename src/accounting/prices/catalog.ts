import type { MatchLogic, ModelInfo, ModelPrice, Provider } from "@pydantic/genai-prices";
import type { Rates } from "../../core/price-card.ts";
import { ADDED_MODELS, ADDITIONS } from "./additions.ts";
import { familyOf, normalName, SNAPSHOT_SUFFIX } from "./model-names.ts";

/** The installed release and the day it was published. A test keeps the version in step with package.json. */
export const CATALOG = { source: "@pydantic/genai-prices 0.1.13", date: "2026-10-15" } as const;

/** Where no time is given, today's rates hold. The hour avoids DeepSeek's off-peak discounts. */
const today = (): Date => new Date(`${new Date().toISOString().slice(0, 10)}T02:00:00Z`);

export interface Listing {
  readonly provider: Provider;
  readonly model: ModelInfo;
}

export interface Catalog {
  /** The listings that a name means exactly: none, one, or one for each provider that could be meant. */
  find(name: string): Listing[];
  /** The catalog's own loose match, fit only for names that a provider wrote. */
  guess(name: string): Listing | undefined;
  /** The listing of the model's own maker. Open weights have none, as anyone may serve them. */
  findAtMaker(name: string): Listing | undefined;
  /** The newest model of a maker's family, for a name that is a version of it. */
  newestLike(name: string): Listing | undefined;
  origin(listing: Listing): { source: string; date: string };
  prices(listing: Listing, at?: Date): ModelPrice;
  /** Every model, as `provider/model`. */
  names(): string[];
}

/** A maker's name and a dot, after an optional region, on its own or at the end of an ARN. */
const BEDROCK_ID = /(?:^|\/)((?:[a-z-]+\.)?(?:anthropic|amazon|meta|mistral|openai|qwen|deepseek)\.[^/]+)$/;

/** How gateways and LiteLLM spell the catalog's providers. */
const PROVIDER_ALIASES: ReadonlyMap<string, string> = new Map([
  ["gemini", "google"],
  ["vertex_ai", "google"],
  ["z-ai", "zai"],
  ["xai", "x-ai"],
]);

const MAKERS = [
  "anthropic",
  "openai",
  "google",
  "deepseek",
  "zai",
  "x-ai",
  "moonshotai",
  "minimax",
  "mistral",
];

/** Whether the catalog spells the name out. Its own matching takes any name that starts with a known one. */
function spellsOut(match: MatchLogic, name: string): boolean {
  if ("or" in match) return match.or.some((part) => spellsOut(part, name));
  if ("and" in match) return match.and.some((part) => spellsOut(part, name));
  if ("regex" in match) return /^\^.*\$$/.test(match.regex) && new RegExp(match.regex).test(name);
  return Object.values(match).some((literal) => normalName(literal) === normalName(name));
}

function findIn(provider: Provider, typed: string): Listing | undefined {
  for (const name of [typed, typed.replace(SNAPSHOT_SUFFIX, "")]) {
    const model =
      provider.models.find(({ id }) => id.toLowerCase() === name) ??
      provider.models.find(({ id }) => normalName(id) === normalName(name)) ??
      provider.models.find(({ match }) => spellsOut(match, name));
    if (model) return { provider, model };
  }
  return undefined;
}

export async function loadCatalog(): Promise<Catalog> {
  const { calcPrice, findProvider, waitForUpdate } = await import("@pydantic/genai-prices");
  // No update was asked for, so this is the bundled data and touches no network.
  const providers = ((await waitForUpdate()) ?? []).map((provider): Provider => {
    const added = ADDED_MODELS.get(provider.id) ?? [];
    const others = provider.models.filter(({ id }) => !added.some((model) => model.id === id));
    return { ...provider, models: [...added, ...others] };
  });
  const byId = (id: string): Provider | undefined =>
    providers.find((provider) => provider.id === (PROVIDER_ALIASES.get(id) ?? id));
  const makers = MAKERS.flatMap((id) => byId(id) ?? []);

  /** Z.AI's list in dollars comes before Zhipu's, which is converted from yuan. */
  function usualSeller(name: string): Listing | undefined {
    const id = findProvider({ modelId: name })?.id ?? "";
    return (id === "zhipuai" ? findAt(byId("zai"), name) : undefined) ?? findAt(byId(id), name);
  }

  function findAt(provider: Provider | undefined, name: string): Listing | undefined {
    if (!provider) return undefined;
    const resold = (provider.fallback_model_providers ?? []).flatMap((id) => byId(id) ?? []);
    const model = [provider, ...resold].map((seller) => findIn(seller, name)?.model).find(Boolean);
    return model && { provider, model };
  }

  return {
    find(typed) {
      const name = typed.trim().toLowerCase();
      const [head = "", ...rest] = name.split("/");
      const listing = rest.length > 0 ? findAt(byId(head), rest.join("/")) : usualSeller(name);
      if (listing) return [listing];
      // A provider that was named is never swapped for a reseller.
      if (rest.length > 0 && byId(head)) return [];
      return providers.flatMap((provider) => findIn(provider, name) ?? []);
    },
    guess(name) {
      const bedrockId = BEDROCK_ID.exec(name)?.[1];
      const seller = bedrockId ? { providerId: "aws" } : {};
      return calcPrice({}, bedrockId ?? name, { timestamp: today(), ...seller }) ?? undefined;
    },
    findAtMaker: (name) =>
      /\db\b/.test(name) ? undefined : makers.map((maker) => findIn(maker, name)).find(Boolean),
    newestLike(name) {
      const family = familyOf(name)?.family;
      const versionOf = ({ model }: Listing): number => familyOf(model.id)?.version ?? 0;
      return makers
        .flatMap((provider) => provider.models.map((model) => ({ provider, model })))
        .filter(({ model }) => family && familyOf(model.id)?.family === family)
        .sort((a, b) => versionOf(b) - versionOf(a))[0];
    },
    origin: ({ model }) => ([...ADDED_MODELS.values()].flat().includes(model) ? ADDITIONS : CATALOG),
    prices({ provider, model }, at = today()) {
      const only = { ...provider, models: [{ ...model, match: { equals: "it" } }] };
      return calcPrice({}, "it", { provider: only, timestamp: at })?.model_price ?? {};
    },
    names: () => providers.flatMap(({ id, models }) => models.map((model) => `${id}/${model.id}`)),
  };
}

/** The catalog's prices as tiers, or undefined where it has no rate for input or output tokens. */
export function toRates(prices: ModelPrice, hourLong: boolean): [Rates, ...Rates[]] | undefined {
  if (prices.input_mtok === undefined || prices.output_mtok === undefined) return undefined;
  const tierAbove = (aboveInputTokens: number): Rates => {
    const rate = (key: string): number | undefined => {
      const price = prices[key];
      if (typeof price !== "object") return price;
      return price.tiers.findLast(({ start }) => start <= aboveInputTokens)?.price ?? price.base;
    };
    const input = rate("input_mtok") ?? 0;
    return {
      aboveInputTokens,
      input,
      cacheRead: rate("cache_read_mtok") ?? input,
      cacheWrite: hourLong ? (rate("cache_write_1h_mtok") ?? 2 * input) : (rate("cache_write_mtok") ?? input),
      output: rate("output_mtok") ?? 0,
    };
  };
  const starts = Object.values(prices).flatMap((price) =>
    typeof price === "object" ? price.tiers.map(({ start }) => start) : [],
  );
  return [tierAbove(0), ...[...new Set(starts)].sort((a, b) => a - b).map(tierAbove)];
}
