import { apiName } from "../accounting/prices/model-names.ts";
import { savedPricesFile } from "../accounting/prices/own-price.ts";
import type { PricesSource } from "../accounting/prices/prices-source.ts";
import { type Tariff, tariffOf } from "../accounting/prices/tariff.ts";
import { isMaker, PROVIDERS } from "../backends/providers.ts";
import { InputError } from "../core/errors.ts";
import { formatUsd } from "../core/format.ts";
import { OWN_PRICE, type PriceCard } from "../core/price-card.ts";
import { sum } from "../core/sum.ts";
import type { BackendFacts, Header, Plan, Settings } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { isProgram } from "../strategies/agent-names.ts";
import type { Strategy } from "../strategies/types.ts";

/** Throws an `InputError` for a model with no price. */
export type Tariffs = (provider: string, model: string) => Tariff;

interface Wanted {
  readonly strategies: readonly Strategy[];
  readonly settings: Settings;
  readonly requested: Header["requested"];
  readonly plan: Plan;
  readonly pricesSource?: PricesSource | undefined;
  readonly resumed: RunRecord | undefined;
}

export async function loadTariffs({ pricesSource, resumed }: Wanted): Promise<Tariffs> {
  const { loadPriceBook } = await import("../accounting/prices/price-book.ts");
  const book = await loadPriceBook(pricesSource ?? (resumed && savedPricesFile(resumed.header)));
  const known = new Map<string, Tariff>();
  return (provider, model) => {
    const key = `${provider} ${model}`;
    if (!known.has(key)) known.set(key, tariffOf(book, provider, model));
    return known.get(key) as Tariff;
  };
}

/** The rates of a run that costs money, or undefined for one that is free. A maker's API is never used without a cap. */
export async function requireCapped(wanted: Wanted): Promise<Tariffs | undefined> {
  const { requested, plan, pricesSource, resumed } = wanted;
  const { provider } = requested;
  if (plan.maxUsd === undefined && isMaker(provider)) {
    throw new InputError(
      `--provider ${provider} is billed to your account. Add --max-usd with the most that this run may spend, such as --max-usd 5.`,
    );
  }
  if (plan.maxUsd === undefined || provider === "offline" || provider === "replay") return undefined;
  const { pricesFile } = resumed?.header.requested ?? {};
  if (resumed && pricesFile && !pricesSource && !savedPricesFile(resumed.header))
    throw new InputError(
      `The cap of this run rests on the rates in ${pricesFile}. Give them again with --prices.`,
    );
  return loadTariffs(wanted);
}

/** What a maker's API will run on, which is known before it is reached. */
export function makerBackend({ requested, settings }: Wanted): BackendFacts | undefined {
  const { provider } = requested;
  if (!isMaker(provider)) return undefined;
  const model = apiName(requested.model ?? (PROVIDERS[provider].defaultModel as string));
  return { provider, model, helperModel: settings.helperModel ?? model, measuresModel: true };
}

/**
 * The default price of a run that is billed: its model, or each request's own where they may differ. Throws if a model
 * that it will call has no price.
 */
export function pricesOfRun(
  { strategies, requested }: Wanted,
  { provider, model, helperModel }: BackendFacts,
  tariffs: Tariffs,
): PriceCard[] {
  const ofArms = strategies.map((strategy) => apiName(strategy.model ?? model));
  for (const name of [...ofArms, ...(helperModel === model ? [] : [helperModel])]) tariffs(provider, name);
  const { card } = tariffs(provider, ofArms[0] as string);
  const mayChoose = ({ agent, model: named }: Strategy): boolean =>
    isMaker(provider) && isProgram(agent) && !named && !requested.model;
  const isOneModel = new Set(ofArms).size === 1 && !strategies.some(mayChoose);
  return [isOneModel ? card : { ...card, name: OWN_PRICE, followsRun: true }];
}

/** What the start of a run says about money. */
export async function moneyNotice(
  wanted: Wanted & { readonly tariffs: Tariffs | undefined },
  { provider, model, measuresModel }: BackendFacts,
): Promise<string | undefined> {
  const { plan, requested, resumed, tariffs } = wanted;
  if (tariffs && measuresModel) {
    const spentUsd = sum(resumed?.spends ?? [], ({ usd }) => usd);
    return [
      `This run is billed to your account, and will spend at most ${formatUsd(plan.maxUsd ?? 0)}.`,
      ...(spentUsd > 0 ? [`${formatUsd(spentUsd)} of that is spent.`] : []),
      ...(plan.shard
        ? [`That cap is for this shard alone: each of the ${plan.shard.count} takes its own.`]
        : []),
    ].join(" ");
  }
  if (provider !== "openai-compatible" || !requested.apiKeyEnv) return undefined;
  try {
    (await loadTariffs(wanted))(provider, model);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
  return `Warning: this may cost money, as the server takes a key and ${model} has a price. Add --max-usd to cap it.`;
}
