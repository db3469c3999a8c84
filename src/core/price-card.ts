import { z } from "zod";

const usd = z.number().nonnegative();
const count = z.number().int().nonnegative();

/** Dollars for a million tokens. A cache rate that the provider does not list equals `input`. */
const ratesSchema = z.object({
  /** These rates apply to the whole of a request whose input is longer than this. */
  aboveInputTokens: count,
  input: usd,
  cacheRead: usd,
  cacheWrite: usd,
  output: usd,
});

const cacheRulesSchema = z.object({
  /** `prefix`: any shared prefix is read, and writing is free. `breakpoint`: only marked prefixes are stored. */
  match: z.enum(["prefix", "breakpoint"]),
  minPrefixTokens: count,
  /** A prefix match is rounded down to a multiple of this. */
  stepTokens: count.min(1),
  /** How many blocks a breakpoint searches for a stored prefix, its own included; null for no limit. */
  lookBackBlocks: count.min(1).nullable(),
  /** Idle time after which an entry is gone. */
  lifetimeSeconds: z.number().positive(),
  /** The values above that the source does not give, in words: "lifetime". */
  assumed: z.array(z.string()),
  source: z.string(),
  date: z.string(),
});

const modelCardSchema = z.object({
  /** As the user typed it. */
  name: z.string(),
  /** What the name resolved to. */
  model: z.string(),
  /** For a new version with no known price: the model whose rates are assumed. */
  pricedAs: z.string().optional(),
  provider: z.string(),
  source: z.string(),
  date: z.string(),
  /** The base rates, then each higher tier in ascending order. */
  rates: z.tuple([ratesSchema], ratesSchema),
  /** A flat fee, which a few providers add. */
  requestUsd: usd,
  /** The most input that the model takes, where that is known. */
  contextWindow: count.optional(),
  /** Null where no rules are known: the model is then priced without cache. */
  cache: cacheRulesSchema.nullable(),
});

/** The price that bills each request as the model that it named. Its own rates are for requests that name none. */
export const OWN_PRICE = "own";

/** All that determines a bill. A journal stores it, so that a run's figures do not drift. */
export const priceCardSchema = modelCardSchema.extend({
  /** For `own`: the cards of the models that were named, which are looked up when the figures are derived. */
  named: z.array(modelCardSchema).optional(),
  /** For `own` as a default: if the run turns out to have had one model, that takes its place. */
  followsRun: z.boolean().optional(),
});

export type Rates = z.infer<typeof ratesSchema>;
export type CacheRules = z.infer<typeof cacheRulesSchema>;
export type PriceCard = z.infer<typeof priceCardSchema>;
