import { LIFETIME_OPTIONS } from "../../accounting/cache/rules.ts";
import { formatCount } from "../../core/format.ts";
import { capResults } from "../../strategies/history/cap.ts";
import { fullHistory } from "../../strategies/history/full.ts";
import type { Policy } from "../rewriting/rewrite.ts";
import {
  CLAUDE_PREVIEW_CHARACTERS,
  CODEX_CHARACTERS_PER_TOKEN,
  claudeShellLimit,
  codexOutputLimit,
  type OutputLimit,
} from "./output-limits.ts";
import { claudeEnv, codexConfig, command, either, type HowTo } from "./paste.ts";

/** Something that a client's user can change. */
export interface Setting extends HowTo {
  /** Its what-if's name, such as `compact-at:100000`. */
  readonly name: string;
  /** One plain sentence. */
  readonly change: string;
  readonly risk: string;
  /**
   * For a live test: the file in examples/agents that sets this very value. A local model's window is too small to
   * test a compaction, and a cache's lifetime changes nothing that a model sees.
   */
  readonly example?: string;
  /** Absent where the saving follows from the recorded counts alone. */
  readonly policy?: Policy;
}

/** Claude Code compacts this far short of the window that it is given. */
const CLAUDE_COMPACTION_MARGIN = 33_000;
/** What `--tools Bash,Read,Edit,Write` took off a first request of Claude Code 2.1.358: the least of three models. */
export const FEW_TOOLS = { names: ["Bash", "Read", "Edit", "Write"], savedTokens: 7200 } as const;

const COMPACTION_SIZES = [100_000, 150_000, 250_000];
const CAP_SIZES = [8000, 16_000];
const SUMMARY_RISK = "A summary loses detail, so the agent may have to ask or look again.";

function compactAt(tokens: number, howTo: HowTo, remark = ""): Setting {
  const name = `compact-at:${tokens}`;
  return {
    name,
    change: `Compact the conversation into a summary once it reaches ${formatCount(tokens)} tokens${remark}.`,
    ...howTo,
    risk: SUMMARY_RISK,
    policy: {
      name,
      history: fullHistory,
      compacts: (inputTokens) => inputTokens >= tokens,
      touches: ({ sized }) => sized.some(({ inputTokens }) => inputTokens >= tokens),
    },
  };
}

function claudeCompaction(tokens: number): Setting {
  const window = tokens + CLAUDE_COMPACTION_MARGIN;
  return compactAt(
    tokens,
    either(claudeEnv({ CLAUDE_CODE_AUTO_COMPACT_WINDOW: window }), command(`claude --autocompact ${window}`)),
    ` (set as ${window}, because Claude Code compacts ${formatCount(CLAUDE_COMPACTION_MARGIN)} tokens before the number that it is given)`,
  );
}

function capOutput(client: string, characters: number, limit: OutputLimit) {
  const name = `cap-output:${characters}`;
  const policy: Policy = {
    name,
    history: capResults(limit),
    touches: ({ sized }) =>
      sized.some(({ newest }) =>
        newest?.entries.some((entry) => entry.kind === "tool" && limit(entry) !== entry.result),
      ),
  };
  return {
    name,
    policy,
    example: `${client}-capped-output${characters === CAP_SIZES[0] ? "" : `-${characters}`}.yaml`,
  };
}

const claudeCap = (characters: number): Setting => ({
  ...capOutput("claude-code", characters, claudeShellLimit(characters)),
  change:
    `When a shell command prints over ${formatCount(characters)} characters, ` +
    `send only the first ${formatCount(CLAUDE_PREVIEW_CHARACTERS)} and the path of a file that holds it all.`,
  ...claudeEnv({ BASH_MAX_OUTPUT_LENGTH: characters }),
  risk: "The agent may open that file, which takes one more request and undoes the saving on that output.",
});

function codexCap(characters: number): Setting {
  const tokens = characters / CODEX_CHARACTERS_PER_TOKEN;
  return {
    ...capOutput("codex", characters, codexOutputLimit(tokens)),
    change: `Cut each tool's output to about ${formatCount(tokens)} tokens, keeping its start and its end.`,
    ...codexConfig("tool_output_token_limit", tokens),
    risk: "The agent may run a command again to see what was cut.",
  };
}

function freshStart(typed: string): Setting {
  const name = "fresh-after-pause";
  return {
    name,
    change: `When you come back after a pause that the cache does not outlast (often five minutes, or an hour), type ${typed} before your next message.`,
    ...command(typed, "at the prompt, before your first message after the pause"),
    risk: SUMMARY_RISK,
    policy: {
      name,
      history: fullHistory,
      compacts: (_, isBackFromPause) => isBackFromPause,
      touches: ({ requests, isSubagent }) =>
        !isSubagent && requests.some(({ idleSeconds }) => idleSeconds >= LIFETIME_OPTIONS["5m"]),
    },
  };
}

const hourCache = (howTo: HowTo): Setting => ({
  name: "cache:1h",
  change: "Keep the prompt cache for an hour instead of five minutes.",
  ...howTo,
  risk: "The model sees the same text. Writing to the cache costs 60% more, so this pays only if you keep pausing as often.",
});

const shortCache = (howTo: HowTo): Setting => ({
  name: "cache:5m",
  change: "Keep the prompt cache for five minutes instead of an hour.",
  ...howTo,
  risk: "The model sees the same text. After each pause of over five minutes, you pay for the whole conversation again.",
});

/** By log format. Settings of one kind share the start of their name, and only the best of them is advised. */
const SETTINGS: Readonly<Record<string, readonly Setting[]>> = {
  "claude-code": [
    hourCache(claudeEnv({ ENABLE_PROMPT_CACHING_1H: 1 })),
    shortCache(claudeEnv({ FORCE_PROMPT_CACHING_5M: 1 })),
    ...COMPACTION_SIZES.map(claudeCompaction),
    ...CAP_SIZES.map(claudeCap),
    freshStart("/compact"),
    {
      name: "few-tools",
      change: `For work that needs only the tools ${FEW_TOOLS.names.join(", ")}, start Claude Code without the others.`,
      ...command(`claude --tools ${FEW_TOOLS.names.join(",")}`, "on the command line"),
      risk: "The agent cannot call the other tools. The saving counts only sessions that used no other.",
      example: "claude-code-few-tools.yaml",
    },
    {
      name: "unused-servers",
      change: "Switch off the MCP servers that were never called.",
      ...command("/mcp", "at the prompt, then disable each"),
      risk: "The agent cannot use them until you switch them on again.",
    },
  ],
  codex: [
    ...COMPACTION_SIZES.map((tokens) =>
      compactAt(tokens, codexConfig("model_auto_compact_token_limit", tokens)),
    ),
    ...CAP_SIZES.map(codexCap),
    freshStart("/compact"),
  ],
  pi: [
    hourCache(command("export PI_CACHE_RETENTION=long", "in your shell's profile")),
    shortCache(command("unset PI_CACHE_RETENTION", "in your shell's profile")),
    freshStart("/compact"),
  ],
  "gemini-cli": [freshStart("/compress")],
  opencode: [freshStart("/compact")],
};

export const settingsFor = (format: string): readonly Setting[] => SETTINGS[format] ?? [];
