import { median } from "../../accounting/statistics/sample.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import { serverOf } from "../../logs/formats/signs.ts";
import type { SessionCosts } from "../session-costs.ts";
import type { FixedPrefix } from "../types.ts";
import { FEW_TOOLS } from "./settings.ts";

const MAX_NAME_LENGTH = 60;

/** Each part's usual size in the logs that hold it, and its cost in them all. */
function partsOver(logs: readonly SessionCosts[]): FixedPrefix["parts"] {
  const found = new Map<string, { kind: string; name: string; sizes: number[]; usd: number }>();
  for (const { prefix } of logs) {
    for (const { kind, name, tokens } of prefix.parts) {
      const part = found.get(`${kind} ${name}`) ?? { kind, name, sizes: [], usd: 0 };
      found.set(`${kind} ${name}`, part);
      part.sizes.push(tokens);
      part.usd += tokens * prefix.usdPerToken;
    }
  }
  return [...found.values()]
    .map(({ kind, name, sizes, usd }) => ({ kind, name, tokens: Math.round(median(sizes)), usd }))
    .sort((a, b) => b.usd - a.usd);
}

/** What one client's logs show of their fixed prefix: the system prompt and the tool definitions. */
export function fixedPrefixOf(client: string, logs: readonly SessionCosts[]): FixedPrefix {
  const called = new Set(logs.flatMap(({ prefix }) => prefix.calledTools));
  const usedServers = new Set([...called].map(serverOf));
  const unused = [...new Set(logs.flatMap(({ prefix }) => Object.keys(prefix.offeredTokens)))].filter(
    (name) => !called.has(name),
  );
  const listed = (names: readonly string[]): string[] =>
    [...new Set(names.map((name) => oneLine(name, MAX_NAME_LENGTH)))].sort();
  return {
    client,
    parts: partsOver(logs),
    medianTokens: median(logs.map(({ prefix }) => prefix.tokens)),
    usdPerThousandTokens: 1000 * sum(logs, ({ prefix }) => prefix.usdPerToken),
    unusedTools: listed(unused.filter((name) => !serverOf(name))),
    unusedServers: listed(
      unused.flatMap((name) => serverOf(name) ?? []).filter((server) => !usedServers.has(server)),
    ),
  };
}

/** Counts only the text that the log shows in the prompt, which mostly leaves out the tools' definitions. */
export function unusedServersUsd({ prefix }: SessionCosts, { unusedServers }: FixedPrefix): number {
  const unused = Object.entries(prefix.offeredTokens).filter(([name]) =>
    unusedServers.includes(serverOf(name) ?? ""),
  );
  return sum(unused, ([, tokens]) => tokens) * prefix.usdPerToken;
}

export function fewToolsUsd({ prefix }: SessionCosts): number {
  const needsMore = prefix.calledTools.some((name) => !FEW_TOOLS.names.some((kept) => kept === name));
  // A prefix this small has been trimmed already.
  return needsMore || prefix.tokens < 2 * FEW_TOOLS.savedTokens
    ? 0
    : FEW_TOOLS.savedTokens * prefix.usdPerToken;
}
