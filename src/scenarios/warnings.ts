import { loadTokenizer } from "../conversation/tokenizer.ts";
import { DEFAULT_SETTINGS } from "../core/defaults.ts";
import { formatCount } from "../core/format.ts";
import type { Scenario } from "./scenario.ts";

async function longReferences({ steps }: Scenario, maxOutputTokens: number): Promise<string[]> {
  // A token is at least a byte, so short references need no tokenizer.
  const suspects = steps.filter(({ key }) => Buffer.byteLength(key.reference ?? "") > maxOutputTokens);
  if (suspects.length === 0) return [];
  const tokenizer = await loadTokenizer(DEFAULT_SETTINGS.encoding);
  return suspects.flatMap(({ id, key }) => {
    const tokens = tokenizer.count(key.reference ?? "");
    return tokens > maxOutputTokens ? `${id} (${formatCount(tokens)} tokens)` : [];
  });
}

/** What leaves a scenario valid, but would make a run of it mislead. */
export async function scenarioWarnings(scenario: Scenario, maxOutputTokens: number): Promise<string[]> {
  const withoutNeeds = scenario.steps.filter(({ key }) => key.needs.length === 0).map(({ id }) => id);
  const long = await longReferences(scenario, maxOutputTokens);
  return [
    withoutNeeds.length > 0 &&
      `with no needs, offline runs pass these whatever is sent: ${withoutNeeds.join(", ")}.`,
    long.length > 0 &&
      `these references are longer than --max-output-tokens (${formatCount(maxOutputTokens)}), so a right reply may be cut off: ${long.join(", ")}. Raise it for runs on a model.`,
  ].filter((warning) => typeof warning === "string");
}
