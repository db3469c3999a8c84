import { basename } from "node:path";
import { InputError } from "../../core/errors.ts";
import type { PriceCard, Rates } from "../../core/price-card.ts";
import { oneLine } from "../../core/text.ts";
import { findCacheRules, LIFETIME_OPTIONS, type LifetimeOption } from "../cache/rules.ts";
import { CATALOG, type Catalog, type Listing, loadCatalog, normalName, toRates } from "./catalog.ts";
import type { OwnPrice } from "./prices-file.ts";
import { nearestNames } from "./suggest.ts";

/** The catalog, with the user's own rates laid over it. */
export interface PriceBook {
  readonly ownNames: readonly string[];
  /** The card for a name that the user typed. Anything but an exact name is an InputError. */
  typed(name: string): PriceCard;
  /** The card for a model that a log names, at the rates of that moment; undefined where it has no price. */
  logged(model: string, at: Date | undefined, hourLong: boolean): PriceCard | undefined;
}

const SUGGESTIONS = 4;
const OWN_RATES_HINT = "or give your own rates with --prices FILE";

const idOf = ({ provider, model }: Listing): string => `${provider.id}/${model.id}`;
const optionsOf = ({ provider, model }: Listing): readonly LifetimeOption[] =>
  findCacheRules(provider.id, model.id)?.options ?? [];

/** A size tag, as in `deepseek-r1:8b`, or a local server's name: the model has no hosted price. */
const LOCAL_MODEL = /:(e?\d+(\.\d+|x\d+)?[bm]\b|latest$)|^(ollama|lm[-_]?studio|llama\.?cpp)\w*\//i;

function catalogCard(
  catalog: Catalog,
  listing: Listing,
  option?: LifetimeOption,
  at?: Date,
): PriceCard | undefined {
  const prices = catalog.prices(listing, at);
  const rates = toRates(prices, option === "1h");
  if (!rates) return undefined;
  const { provider, model } = listing;
  const rules =
    prices.cache_read_mtok === undefined ? undefined : findCacheRules(provider.id, model.id)?.rules;
  return {
    name: model.id,
    model: model.id,
    provider: provider.id,
    ...CATALOG,
    rates,
    requestUsd: typeof prices.requests_kcount === "number" ? prices.requests_kcount / 1000 : 0,
    contextWindow: model.context_window,
    cache: rules
      ? { ...rules, lifetimeSeconds: option ? LIFETIME_OPTIONS[option] : rules.lifetimeSeconds }
      : null,
  };
}

/** A cache rate that the file leaves out keeps its ratio to input: that of `like`, else of the model's base tier. */
function ownCard(
  name: string,
  own: OwnPrice,
  file: string,
  like?: PriceCard,
  option?: LifetimeOption,
): PriceCard {
  const tier = (given: Omit<OwnPrice, "tiers">, aboveInputTokens: number, pattern?: Rates): Rates => {
    const scaled = (key: "cacheRead" | "cacheWrite"): number =>
      pattern?.input ? Number(((given.input * pattern[key]) / pattern.input).toPrecision(12)) : given.input;
    return {
      aboveInputTokens,
      input: given.input,
      cacheRead: given.cacheRead ?? scaled("cacheRead"),
      cacheWrite: (option === "1h" ? given.cacheWrite1h : given.cacheWrite) ?? scaled("cacheWrite"),
      output: given.output,
    };
  };
  const base = tier(own, 0, like?.rates[0]);
  const tiers = own.tiers.toSorted((a, b) => a.aboveInputTokens - b.aboveInputTokens);
  const origin = { source: own.source ?? basename(file), date: own.date ?? "undated" };
  return {
    name,
    model: name,
    provider: "own",
    ...origin,
    rates: [base, ...tiers.map((given) => tier(given, given.aboveInputTokens, base))],
    requestUsd: 0,
    contextWindow: like?.contextWindow,
    cache: own.cache ? { ...own.cache, assumed: [], ...origin } : (like?.cache ?? null),
  };
}

export async function loadPriceBook(pricesFile?: string): Promise<PriceBook> {
  const catalog = await loadCatalog();
  const file = pricesFile ?? "";
  const ownPrices =
    pricesFile === undefined ? [] : [...(await import("./prices-file.ts")).readPricesFile(file)];

  function onlyListing(name: string): Listing | undefined {
    const listings = catalog.find(name);
    return listings.length === 1 ? listings[0] : undefined;
  }

  function unknown(name: string, place: string): InputError {
    const sellers = catalog.find(name).map(idOf);
    const shown = `${place}"${oneLine(name, 80)}"`;
    if (sellers.length > 1)
      return new InputError(`${shown} has several providers. Name one: ${sellers.join(", ")}.`);
    // A model's maker comes before its resellers.
    const names = catalog.names();
    const isMakers = (id: string): boolean => /^(anthropic|openai|google\/gemini|deepseek|groq)/.test(id);
    const ranked = [
      ...ownPrices.map(([own]) => own),
      ...names.filter(isMakers),
      ...names.filter((id) => !isMakers(id)),
    ];
    const nearest = nearestNames(name, ranked).slice(0, SUGGESTIONS);
    return new InputError(`${shown} has no known price. Try ${nearest.join(", ")}, ${OWN_RATES_HINT}.`);
  }

  const entries = ownPrices.map(([name, own]) => {
    const listing = onlyListing(name);
    const like = own.like === undefined ? listing : onlyListing(own.like);
    if (own.like !== undefined && !like)
      throw unknown(own.like, `Bad prices file ${file}: models.${name}.like: `);
    return { name, own, like, replaces: listing && idOf(listing) };
  });

  /** What a name stands for. An entry of the file replaces a catalog model under each of that model's names. */
  function lookUp(name: string, listing: Listing | undefined) {
    const entry =
      entries.find((own) => normalName(own.name) === normalName(name)) ??
      entries.find((own) => listing && own.replaces === idOf(listing));
    const basis = entry ? entry.like : listing;
    return {
      known: Boolean(entry ?? listing),
      options: basis && !entry?.own.cache ? optionsOf(basis) : [],
      card(option?: LifetimeOption, at?: Date): PriceCard | undefined {
        const listed = basis && catalogCard(catalog, basis, option, at);
        return entry ? ownCard(entry.name, entry.own, file, listed, option) : listed;
      },
    };
  }

  const loggedModels = new Map<string, ReturnType<typeof lookUp>>();

  return {
    ownNames: entries.map(({ name }) => name),
    typed(name) {
      const suffix = /:(5m|1h|24h)$/i.exec(name.trim())?.[1]?.toLowerCase();
      const bare = suffix ? name.trim().slice(0, -suffix.length - 1) : name;
      const found = lookUp(bare, onlyListing(bare));
      if (!found.known) throw unknown(bare, "The model ");
      const option = found.options.find((each) => each === suffix);
      if (suffix && !option) {
        const longest = found.options.at(-1);
        const fix = longest ? `Use ${bare}:${longest}, or no suffix.` : "Leave the suffix out.";
        throw new InputError(`The model "${bare}" has no cache lifetime of ${suffix} to choose. ${fix}`);
      }
      const card = found.card(option);
      if (card) return { ...card, name };
      throw new InputError(
        `The model "${bare}" has no listed rates for input and output tokens. Choose another, ${OWN_RATES_HINT}.`,
      );
    },
    logged(model, at, hourLong) {
      let found = loggedModels.get(model);
      if (!found) {
        // Clients add a window size, as in "claude-opus-4-6[1m]".
        const name = model.slice(0, 200).replace(/\[\w+\]$/, "");
        found = lookUp(name, LOCAL_MODEL.test(name) ? undefined : (onlyListing(name) ?? catalog.guess(name)));
        loggedModels.set(model, found);
      }
      return found.card(hourLong && found.options.includes("1h") ? "1h" : undefined, at);
    },
  };
}
