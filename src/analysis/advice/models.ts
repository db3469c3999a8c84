import { sum } from "../../core/sum.ts";
import type { ModelCost } from "../findings.ts";
import { modelName } from "../names.ts";
import type { Pricing } from "../session/pricing.ts";
import { type Priced, type RecordedCosts, usdIf } from "../session/recorded.ts";
import { liveTest } from "./live-test.ts";
import { CLAUDE_SETTINGS, codexConfig, command, type HowTo, jsonSettings } from "./paste.ts";

/** A class of a maker's models: the word in their names, and the newest of them. */
export interface ModelClass {
  readonly word: string;
  readonly model: string;
}

/** By how a maker's names start, the most expensive first. The top class is left out, as nothing moves down to it. */
export const MODEL_CLASSES = {
  claude: [
    { word: "opus", model: "claude-opus-5-6" },
    { word: "sonnet", model: "claude-sonnet-5-6" },
    { word: "haiku", model: "claude-haiku-5-5" },
  ],
  gpt: [
    { word: "sol", model: "gpt-6.2-sol" },
    { word: "terra", model: "gpt-6.1-terra" },
    { word: "luna", model: "gpt-6-luna" },
  ],
  gemini: [
    { word: "flash", model: "gemini-3.8-flash" },
    { word: "lite", model: "gemini-3.5-flash-lite" },
  ],
} as const satisfies Record<string, readonly ModelClass[]>;

export const classesBelow = (model: string, classes: readonly ModelClass[]): readonly ModelClass[] =>
  classes.slice(classes.findLastIndex(({ word }) => model.includes(word)) + 1);

const cheaperClasses = (model: string): readonly ModelClass[] =>
  classesBelow(
    model,
    Object.entries(MODEL_CLASSES).find(([maker]) => model.includes(`${maker}-`))?.[1] ?? [],
  );

/** By model: what some requests would cost on it, at today's standard rates. */
export type OtherPrices = Readonly<Record<string, { readonly usd: number; readonly isAssumed: boolean }>>;

export function priceOn(
  classes: readonly ModelClass[],
  priced: readonly Priced[],
  ownPricing: Pricing,
): OtherPrices {
  const billed = priced.filter(({ card, recorded }) => card && recorded);
  const entries = classes.flatMap(({ model }) => {
    const change = { model, sentMs: undefined, tier: undefined, modelCost: undefined };
    const card = billed[0] && ownPricing({ ...billed[0].billed, ...change }).tariff.card;
    if (!card) return [];
    return [
      [
        model,
        {
          usd: sum(billed, (each) => usdIf(each, ownPricing, change)),
          isAssumed: card.pricedAs !== undefined,
        },
      ],
    ];
  });
  return Object.fromEntries(entries);
}

/** The first of the classes on which the requests of all these logs cost less than they did. */
export function nextCheaper(
  classes: readonly ModelClass[],
  logs: readonly (OtherPrices | undefined)[],
  usd: number,
) {
  return classes
    .flatMap(({ word, model }) => {
      const prices = logs.flatMap((each) => each?.[model] ?? []);
      const isAssumed = prices.some((each) => each.isAssumed);
      return prices.length > 0 ? { word, model, usd: sum(prices, (each) => each.usd), isAssumed } : [];
    })
    .find((each) => each.usd < usd);
}

/** By each of a session's models. */
export type ModelPrices = Readonly<Record<string, OtherPrices>>;

export function priceModels(priced: readonly Priced[], ownPricing: Pricing): ModelPrices {
  return Object.fromEntries(
    [...new Set(priced.map(({ billed }) => billed.model))].map((model) => {
      const own = priced.filter(({ billed }) => billed.model === model);
      return [modelName(model), priceOn(cheaperClasses(model ?? ""), own, ownPricing)];
    }),
  );
}

const providerOf = (model: string): string =>
  model.startsWith("claude") ? "anthropic" : model.startsWith("gpt") ? "openai" : "google";

/** By log format. */
export const MODEL_SETTINGS: Readonly<Record<string, (model: string) => HowTo>> = {
  "claude-code": (model) => jsonSettings(CLAUDE_SETTINGS, { model }),
  codex: (model) => codexConfig("model", model),
  pi: (model) => command(`pi --model ${providerOf(model)}/${model}`),
  "gemini-cli": (model) => command(`gemini --model ${model}`),
  opencode: (model) => command(`opencode --model ${providerOf(model)}/${model}`),
};

type Log = Pick<RecordedCosts, "client" | "requests"> & { readonly modelPrices: ModelPrices };

/** One for each model of each client that cost anything, the most expensive first. */
export function modelCosts(logs: readonly Log[]): ModelCost[] {
  const costs = [...new Set(logs.map(({ client }) => client))].flatMap((client) => {
    const own = logs.filter((log) => log.client === client);
    const byModel = new Map<string | undefined, number>();
    for (const { requests } of own)
      for (const { model, usd } of requests) byModel.set(model, (byModel.get(model) ?? 0) + usd);
    return [...byModel].map(([logged, usd]): ModelCost => {
      const model = modelName(logged);
      const found = nextCheaper(
        cheaperClasses(model),
        own.map(({ modelPrices }) => modelPrices[model]),
        usd,
      );
      const cheaper = found && {
        model: found.model,
        usd: found.usd,
        isAssumed: found.isAssumed,
        paste: MODEL_SETTINGS[client]?.(found.model).paste ?? [],
        test: liveTest(client, { cheaperModel: found.model }, model),
      };
      return { client, model, usd, cheaper: cheaper ?? null };
    });
  });
  return costs.filter(({ usd }) => usd > 0).sort((a, b) => b.usd - a.usd);
}
