import type { Terms } from "../../conversation/cost-terms.ts";
import type { Reply } from "../../conversation/exchange.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { InputError } from "../../core/errors.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { oneLine } from "../../core/text.ts";
import { charge, ratesFor } from "./charge.ts";
import { inTier, inUsOnly } from "./fast-mode.ts";
import { SNAPSHOT_SUFFIX } from "./model-names.ts";
import type { PriceBook } from "./price-book.ts";

/** What a provider really charges for a model. */
export interface Tariff {
  readonly card: PriceCard;
  /** The same, with the rate of a cache write that lasts an hour. Only Claude has one. */
  readonly hourCard: PriceCard | undefined;
}

export class NoPrice extends InputError {}

const CATALOG_NAMES: Readonly<Record<string, string>> = { gemini: "google" };

function typedCard(book: PriceBook, name: string): PriceCard | undefined {
  try {
    return book.typed(name);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A cap cannot rest on a guess, so only the model's own name counts, with or without its date. */
export function tariffOf(book: PriceBook, provider: string, model: string): Tariff {
  const names = [model, model.replace(SNAPSHOT_SUFFIX, "")].flatMap((name) =>
    book.ownNames.includes(name) ? [name] : [`${CATALOG_NAMES[provider] ?? provider}/${name}`, name],
  );
  for (const name of names) {
    const card = typedCard(book, name);
    if (!card || card.pricedAs) continue;
    const hourCard =
      typedCard(book, `${name}:1h`) ?? (provider === "anthropic" ? withHourRate(card) : undefined);
    return { card: { ...card, name: model }, hourCard };
  }
  throw new NoPrice(
    `The model "${oneLine(model, 80)}" has no known price, so --max-usd cannot be kept. Check its name, or give its rates with --prices FILE.`,
  );
}

/** Anthropic bills a write that lasts an hour at twice the input rate. */
function withHourRate(card: PriceCard): PriceCard {
  const rates = card.rates.map((tier) => ({ ...tier, cacheWrite: 2 * tier.input }));
  return { ...card, rates: rates as PriceCard["rates"] };
}

/** The provider's own counts at the model's rates. Undefined where it gave none. */
export function billedUsd(reply: Reply, { card, hourCard = card }: Tariff): number | undefined {
  const { inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens = 0, hourWriteTokens = 0 } = reply;
  if (!inputTokens || outputTokens === undefined || cachedTokens + cacheWriteTokens > inputTokens)
    return undefined;
  const asServed = (listed: PriceCard): PriceCard => {
    const served = reply.tier ? inTier(listed, reply.tier) : listed;
    return reply.isUsOnly ? inUsOnly(served) : served;
  };
  const writeRate = (listed: PriceCard): number => ratesFor(asServed(listed), inputTokens).cacheWrite;
  const usage = { inputTokens, outputTokens, cacheReadTokens: cachedTokens, cacheWriteTokens };
  const hourPremiumUsd = (hourWriteTokens * (writeRate(hourCard) - writeRate(card))) / 1e6;
  return charge(usage, asServed(card)).withCacheUsd + hourPremiumUsd;
}

/** What a provider adds of its own, such as its instructions on tools. */
const HIDDEN_PROMPT_TOKENS = 1000;
const IMAGE_TOKENS = 50_000;
const LARGEST_WINDOW_TOKENS = 1_050_000;
const TOKENIZER_ROOM = 2;

/**
 * No token is shorter than a byte. Digits and all beyond ASCII, where tokenizers differ most, count as that. The rest
 * counts as twice our own count, and as at least a token for every two characters.
 */
function tokensAtMost(text: string, tokenizer: Pick<Tokenizer, "count">): number {
  const plain = text.replace(/[^ -/:-~]+/g, "");
  const roomy = Math.max(TOKENIZER_ROOM * tokenizer.count(plain), plain.length / 2);
  return Buffer.byteLength(text) - plain.length + Math.ceil(Math.min(plain.length, roomy));
}

/** All of the input at the dearest rate that could apply, and all of the output that is allowed. */
export function worstCaseUsd(terms: Terms, tariff: Tariff, tokenizer: Pick<Tokenizer, "count">): number {
  const { card, hourCard } = tariff;
  const seen = HIDDEN_PROMPT_TOKENS + tokensAtMost(terms.text, tokenizer) + terms.images * IMAGE_TOKENS;
  const inputTokens = terms.hasUnseenInput
    ? Math.max(seen, card.contextWindow ?? LARGEST_WINDOW_TOKENS)
    : seen;
  // A workspace can be set to run Claude in the US only, which no request shows.
  const rates = (hourCard ? [card, hourCard].map(inUsOnly) : [card])
    .flatMap((each) => (terms.tier ? inTier(each, terms.tier) : each).rates)
    .filter(({ aboveInputTokens }) => aboveInputTokens < inputTokens * terms.passes);
  const inputRate = Math.max(
    ...rates.flatMap(({ input, cacheRead, cacheWrite }) => [input, cacheRead, cacheWrite]),
  );
  const outputRate = Math.max(...rates.map(({ output }) => output));
  return (
    terms.passes * ((inputTokens * inputRate + terms.maxOutputTokens * outputRate) / 1e6 + card.requestUsd)
  );
}
