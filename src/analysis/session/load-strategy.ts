import { loadTokenizer } from "../../conversation/tokenizer.ts";
import { formatCount } from "../../core/format.ts";
import { PARTS } from "../../strategies/parts.ts";
import { historyPart, isModulePath, parseRecipe, presets } from "../../strategies/recipe.ts";
import { type NamedPart, openHistory } from "./history.ts";
import type { Policy } from "./replay.ts";

export interface NamedStrategy {
  readonly name: string;
  readonly policy: Policy;
  /** What it does, as a phrase. */
  readonly about: string;
}

const entryFor = (part: string) =>
  PARTS.history.find(({ usage }) => usage.split(":")[0] === part.split(/[:+]/)[0]);

/** Where the list of parts explains one by another, or by words that only a run has. */
const PHRASES: Readonly<Record<string, string>> = {
  full: "keep everything, as it happened",
  "mask:N": "remove tool output after N turns",
  "cache-aware:N": "remove old output when that pays",
  "at-rest:N": "remove old output at pauses and new tasks",
  "cap:TOKENS": "cut each tool result to TOKENS tokens",
  "summary:THRESHOLD": "summarize at THRESHOLD tokens",
};

function describe(parts: string): string {
  const phrases = parts.split("+").map((part) => {
    const { usage = "", about = "" } = entryFor(part.trim()) ?? {};
    const phrase = PHRASES[usage] ?? about.charAt(0).toLowerCase() + about.slice(1);
    return phrase.replace(/\b(N|TOKENS|THRESHOLD)\b/g, formatCount(Number(part.split(":")[1])));
  });
  return phrases.join(", then ");
}

const strategyOf = (part: NamedPart, about: string): NamedStrategy => ({
  name: part.name,
  about,
  policy: part.history.keepsAll
    ? {}
    : { openHistory: (conversation, context) => openHistory(part, conversation, context) },
});

/** `cache-aware` alone is the preset; with a number it is the history part. */
export async function loadWhatIf(name: string): Promise<NamedStrategy> {
  if (!presets().has(name) && entryFor(name))
    return strategyOf({ name, history: historyPart(name) }, describe(name));
  const { history } = await (await import("../../gateway/load-strategy.ts")).loadStrategy(name);
  if (!isModulePath(name)) return strategyOf({ name, history }, describe(parseRecipe(name).history));
  return strategyOf({ name, history, tokenize: (await loadTokenizer("o200k_base")).count }, "your module");
}
