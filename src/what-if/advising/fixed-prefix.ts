import { median } from "../../accounting/statistics/sample.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { Finished } from "../session.ts";
import type { FixedPrefix } from "../types.ts";
import { FEW_TOOLS } from "./settings.ts";

const MAX_NAME_LENGTH = 60;

const serverOf = (tool: string): string | undefined => /^mcp__(.+?)__/.exec(tool)?.[1];

/** What one client's logs show of their fixed prefix: the system prompt and the tool definitions. */
export function fixedPrefixOf(client: string, logs: readonly Finished[]): FixedPrefix {
  const called = new Set(logs.flatMap(({ replayed }) => [...replayed.calledTools]));
  const usedServers = new Set([...called].map(serverOf));
  const unused = [...new Set(logs.flatMap(({ logged }) => [...logged.offered.keys()]))].filter(
    (name) => !called.has(name),
  );
  const listed = (names: readonly string[]): string[] =>
    [...new Set(names.map((name) => oneLine(name, MAX_NAME_LENGTH)))].sort();
  return {
    client,
    medianTokens: median(logs.map(({ replayed }) => replayed.prefix.tokens)),
    usdPerThousandTokens: 1000 * sum(logs, ({ replayed }) => replayed.prefix.usdPerToken),
    unusedTools: listed(unused.filter((name) => !serverOf(name))),
    unusedServers: listed(
      unused.flatMap((name) => serverOf(name) ?? []).filter((server) => !usedServers.has(server)),
    ),
  };
}

/** Counts only the text that the log shows in the prompt, which leaves out the tools' definitions. */
export function unusedServersUsd(
  { logged, replayed }: Finished,
  { unusedServers }: FixedPrefix,
  count: (text: string) => number,
): number {
  const texts = [...logged.offered].filter(([name]) => unusedServers.includes(serverOf(name) ?? ""));
  return sum(texts, ([, text]) => count(text)) * replayed.prefix.usdPerToken;
}

export function fewToolsUsd({ replayed: { calledTools, prefix } }: Finished): number {
  const needsMore = [...calledTools].some((name) => !FEW_TOOLS.names.some((kept) => kept === name));
  // A prefix this small has been trimmed already.
  return needsMore || prefix.tokens < 2 * FEW_TOOLS.savedTokens
    ? 0
    : FEW_TOOLS.savedTokens * prefix.usdPerToken;
}
