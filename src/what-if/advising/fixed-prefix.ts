import { median } from "../../accounting/statistics/sample.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { SessionCosts } from "../session-costs.ts";
import type { FixedPrefix } from "../types.ts";
import { FEW_TOOLS } from "./settings.ts";

const MAX_NAME_LENGTH = 60;

const serverOf = (tool: string): string | undefined => /^mcp__(.+?)__/.exec(tool)?.[1];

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
    parts: [],
    medianTokens: median(logs.map(({ prefix }) => prefix.tokens)),
    usdPerThousandTokens: 1000 * sum(logs, ({ prefix }) => prefix.usdPerToken),
    unusedTools: listed(unused.filter((name) => !serverOf(name))),
    unusedServers: listed(
      unused.flatMap((name) => serverOf(name) ?? []).filter((server) => !usedServers.has(server)),
    ),
  };
}

/** Counts only the text that the log shows in the prompt, which leaves out the tools' definitions. */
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
