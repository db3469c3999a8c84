import { basename } from "node:path";
import { InputError } from "../../core/errors.ts";
import type { PriceCard, Rates } from "../../core/price-card.ts";
import { oneLine } from "../../core/text.ts";
import { findCacheRules, LIFETIME_OPTIONS, type LifetimeOption } from "../cache/rules.ts";
import { type Catalog, type Listing, loadCatalog, toRates } from "./catalog.ts";
import {
  bareName,
  familyOf,
  isFree,
  isLocal,
  modelBehind,
  normalName,
  SNAPSHOT_SUFFIX,
} from "./model-names.ts";
import type { OwnPrice } from "./prices-file.ts";
import { type PricesSource, readPricesSource } from "./prices-source.ts";
import { nearestNames } from "./suggest.ts";

/** The catalog, with the user's own rates laid over it. */
export interface PriceBook {
  readonly ownNames: readonly string[];
  /** The card for a name that the user typed. Anything but an exact name, or a newer version, is an InputError. */
  typed(name: string): PriceCard;
  /** The card for a model that a log names, at the rates of that moment; undefined where it has no price. */
  logged(model: string, at: Date | undefined, hourLong: boolean): PriceCard | undefined;
}

interface Found {
  readonly options: readonly LifetimeOption[];
  card(option?: LifetimeOption, at?: Date): PriceCard | undefined;
}

const SUGGESTIONS = 4;
const OWN_RATES_HINT = "or give your own rates with --prices FILE";

const idOf = ({ provider, model }: Listing): string => `${provider.id}/${model.id}`;
const optionsOf = ({ provider, model }: Listing): readonly LifetimeOption[] =>
  findCacheRules(provider.id, model.id)?.options ?? [];

const freeCard = (name: string): PriceCard => ({
  name,
  model: name,
  provider: "free",
  source: "its name",
  date: "undated",
  rates: [{ aboveInputTokens: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }],
  requestUsd: 0,
  cache: null,
});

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
    ...catalog.origin(listing),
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

export async function loadPriceBook(prices?: string | PricesSource): Promise<PriceBook> {
  const source = typeof prices === "string" ? await readPricesSource(prices) : prices;
  const catalog = await loadCatalog();
  const file = source?.name ?? "";
  const given = source && (await import("./prices-file.ts")).parsePrices(source);
  const ownPrices = given?.isList ? [] : [...(given?.models ?? [])];
  const listed = new Map(
    given?.isList ? [...given.models].map(([name, own]) => [normalName(name), own]) : [],
  );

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

  function listedEntry(name: string, listing: Listing | undefined) {
    const spellings = [name, name.replace(SNAPSHOT_SUFFIX, ""), listing && idOf(listing), listing?.model.id];
    const spelling = spellings.find((each) => each && listed.has(normalName(each)));
    const own = listed.get(normalName(spelling ?? ""));
    return (
      own && { name: listing?.model.id ?? name, own, like: listing ?? catalog.newestLike(bareName(name)) }
    );
  }

  /** What a name stands for. An entry of the file replaces a catalog model under each of that model's names. */
  function lookUp(name: string, listing: Listing | undefined): Found | undefined {
    const entry =
      entries.find((own) => normalName(own.name) === normalName(name)) ??
      entries.find((own) => listing && own.replaces === idOf(listing)) ??
      listedEntry(name, listing);
    const basis = entry ? entry.like : listing;
    if (!entry && !listing) return undefined;
    return {
      options: basis && !entry?.own.cache ? optionsOf(basis) : [],
      card(option, at) {
        const card = basis && catalogCard(catalog, basis, option, at);
        return entry ? ownCard(entry.name, entry.own, file, card, option) : card;
      },
    };
  }

  /** A version that is not listed is priced as the newest of its family, at today's rates. */
  function assumed(name: string, mustBeNewer: boolean): Found | undefined {
    const newest = catalog.newestLike(name);
    const [version = 0, known = 0] = [name, newest?.model.id ?? ""].map((each) => familyOf(each)?.version);
    const found = newest && (version > known || !mustBeNewer) && lookUp(newest.model.id, newest);
    if (!found) return undefined;
    const model = name.replace(SNAPSHOT_SUFFIX, "");
    return {
      ...found,
      card(option) {
        const card = found.card(option);
        return card && { ...card, name: model, model, pricedAs: card.model };
      },
    };
  }

  function lookUpLogged(name: string): Found | undefined {
    const bare = bareName(name);
    if (isLocal(name)) return lookUp(name, undefined);
    if (isFree(name)) return lookUp(name, undefined) ?? { options: [], card: () => freeCard(name) };
    // The catalog's loose match takes a new version for an old one whose name it starts with.
    const guessed = catalog.guess(name);
    const [asked, matched] = [bare, bareName(guessed?.model.id ?? "")].map((each) => familyOf(each)?.version);
    const isSameVersion = asked === undefined || matched === undefined || asked === matched;
    return (
      lookUp(name, onlyListing(name) ?? (isSameVersion ? guessed : undefined)) ??
      lookUp(bare, catalog.findAtMaker(bare)) ??
      assumed(bare, false)
    );
  }

  const loggedModels = new Map<string, Found | undefined>();

  return {
    ownNames: entries.map(({ name }) => name),
    typed(name) {
      const suffix = /:(5m|1h|24h)$/i.exec(name.trim())?.[1]?.toLowerCase();
      const bare = suffix ? name.trim().slice(0, -suffix.length - 1) : name;
      const found = lookUp(bare, onlyListing(bare)) ?? assumed(bare.trim().toLowerCase(), true);
      if (!found) throw unknown(bare, "The model ");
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
    logged(named, at, hourLong) {
      const meant = modelBehind(named, at);
      const model = meant === named || lookUp(named, undefined) ? named : meant;
      // Clients add a window size, as in "claude-opus-4-6[1m]".
      if (!loggedModels.has(model))
        loggedModels.set(model, lookUpLogged(model.slice(0, 200).replace(/\[\w+\]$/, "")));
      const found = loggedModels.get(model);
      return found?.card(hourLong && found.options.includes("1h") ? "1h" : undefined, at);
    },
  };
}
