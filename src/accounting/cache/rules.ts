import type { CacheRules } from "../../core/price-card.ts";

/** The day on which the rules below were last compared with their sources. */
const CHECKED = "2026-12-25";
const OPENAI_GUIDE = "developers.openai.com/api/docs/guides/prompt-caching";

const prefix = { match: "prefix", stepTokens: 1, lookBackBlocks: null, date: CHECKED } as const;

const claude = (minPrefixTokens: number, assumed: string[] = []): CacheRules => ({
  match: "breakpoint",
  minPrefixTokens,
  stepTokens: 1,
  lookBackBlocks: 20,
  lifetimeSeconds: 300,
  assumed,
  source: "github.com/anthropics/skills, prompt-caching.md",
  date: CHECKED,
});

const gemini = (minPrefixTokens: number): CacheRules => ({
  ...prefix,
  minPrefixTokens,
  lifetimeSeconds: 300,
  assumed: ["lifetime"],
  source: "ai.google.dev/gemini-api/docs/caching",
});

interface RuleRow {
  readonly providers: readonly string[];
  readonly models: RegExp;
  readonly rules: CacheRules;
  /** The lifetimes that a client may ask for. */
  readonly options?: readonly LifetimeOption[];
}

export const LIFETIME_OPTIONS = { "5m": 300, "1h": 3600, "24h": 86_400 } as const;
export type LifetimeOption = keyof typeof LIFETIME_OPTIONS;

const CLAUDE_HOSTS = ["anthropic", "aws", "google", "azure"];
const OPENAI_HOSTS = ["openai", "azure"];

const claudeRow = (models: RegExp, rules: CacheRules): RuleRow => ({
  providers: CLAUDE_HOSTS,
  models,
  rules,
  options: ["5m", "1h"],
});

const openAiRow = (models: RegExp, usual: LifetimeOption, options: readonly LifetimeOption[]): RuleRow => ({
  providers: OPENAI_HOSTS,
  models,
  rules: {
    ...prefix,
    minPrefixTokens: 1024,
    stepTokens: 128,
    lifetimeSeconds: LIFETIME_OPTIONS[usual],
    assumed: [],
    source: OPENAI_GUIDE,
  },
  options,
});

/** The first row that fits is taken. */
const ROWS: readonly RuleRow[] = [
  claudeRow(/claude-(opus-5(?!-\d\b)|(opus|sonnet|haiku)-5-5|(fable|mythos)-5(?!-[3-9]\b))/, claude(512)),
  // No source gives their minimum yet. Their rates are those of 5.5, so its minimum is taken too.
  claudeRow(/claude-(opus|sonnet)-5-6/, claude(512, ["minimum"])),
  claudeRow(/claude-(opus-4-[56]|haiku-4-5)/, claude(4096)),
  claudeRow(/claude-(opus-4-7|3-5-haiku)/, claude(2048)),
  claudeRow(/claude-(opus-4|sonnet-4|sonnet-5(?!-\d\b)|4-opus|4-sonnet)/, claude(1024)),
  // The highest minimum of any Claude model, so that an unlisted one is not flattered.
  claudeRow(/claude/, claude(4096, ["minimum"])),
  {
    providers: OPENAI_HOSTS,
    models: /^gpt-(5\.[6-9]|[6-9])/,
    rules: {
      match: "breakpoint",
      minPrefixTokens: 1024,
      stepTokens: 1,
      lookBackBlocks: null,
      lifetimeSeconds: 1800,
      assumed: [],
      source: OPENAI_GUIDE,
      date: CHECKED,
    },
  },
  // 24 hours is the most that OpenAI keeps an entry, and no promise. Its guide spaces this model's entries 2,048
  // tokens apart, but the cached counts in real Codex logs are not.
  openAiRow(/^gpt-5\.5/, "24h", ["24h"]),
  openAiRow(/^gpt-(4\.1|5|5-codex|5\.[1-4](-codex.*|-chat.*)?)$/, "24h", ["5m", "24h"]),
  // The guide says 5 to 10 idle minutes; the lower end is what a client can count on.
  openAiRow(/^(gpt-[45]|o[134]|codex|ft:gpt-4)/, "5m", ["5m", "24h"]),
  { providers: ["google"], models: /^gemini-2\.5/, rules: gemini(2048) },
  { providers: ["google"], models: /^gemini-[34]/, rules: gemini(4096) },
  {
    providers: ["groq"],
    models: /gpt-oss|kimi-k2/,
    rules: {
      ...prefix,
      minPrefixTokens: 1024,
      lifetimeSeconds: 7200,
      assumed: ["minimum"],
      source: "console.groq.com/docs/prompt-caching",
    },
  },
  {
    providers: ["deepseek"],
    models: /^deepseek/,
    rules: {
      ...prefix,
      minPrefixTokens: 64,
      stepTokens: 64,
      lifetimeSeconds: 3600,
      assumed: ["minimum", "lifetime"],
      source: "api-docs.deepseek.com/guides/kv_cache",
    },
  },
];

/** A model's cache rules and the lifetimes that it offers, by the ids of the price catalog. */
export function findCacheRules(
  provider: string,
  model: string,
): Pick<RuleRow, "rules" | "options"> | undefined {
  return ROWS.find((row) => row.providers.includes(provider) && row.models.test(model));
}
