import { DEFAULT_SUMMARY_TOKENS } from "../defaults.ts";
import type { Compaction } from "../session/replay.ts";

// What a compaction costs in each client. docs/logs.md has the evidence.

const CLAUDE_CODE: Compaction = {
  summaryTokens: 4300,
  carriedTokens: 6700,
  regrowthTokens: 12_000,
  extraRequests: 2.1,
  keptShare: 0,
  ownCalls: 0,
};

/** What was not measured for a client is taken to be as in Claude Code. */
const COMPACTIONS: Readonly<Record<string, Compaction>> = {
  codex: {
    ...CLAUDE_CODE,
    summaryTokens: DEFAULT_SUMMARY_TOKENS,
    carriedTokens: 2000,
    regrowthTokens: 27_000,
    extraRequests: 2.9,
  },
  "gemini-cli": { ...CLAUDE_CODE, carriedTokens: 0, keptShare: 0.3, ownCalls: 2 },
};

export const compactionIn = (client: string): Compaction => COMPACTIONS[client] ?? CLAUDE_CODE;
