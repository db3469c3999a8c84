import { LIFETIME_OPTIONS } from "../../accounting/cache/rules.ts";
import { formatCount } from "../../core/format.ts";
import { capResults, cutEnds } from "../../strategies/history/cap.ts";
import { fullHistory } from "../../strategies/history/full.ts";
import type { Policy } from "../rewriting/rewrite.ts";

/** Something that a client's user can change. */
export interface Setting {
  /** Its what-if's name, such as `compact-at:100000`. */
  readonly name: string;
  /** One plain sentence. */
  readonly change: string;
  /** What to paste, and where. */
  readonly paste: string;
  readonly risk: string;
  /** For a live test: the built-in agent, and the example file that changes it in this way. */
  readonly example?: readonly [agent: string, file: string];
  /** Absent where the saving follows from the recorded counts alone. */
  readonly policy?: Policy;
}

/** Claude Code compacts this far short of the window that it is given. */
const CLAUDE_COMPACTION_MARGIN = 33_000;
/** What `--tools Bash,Read,Edit,Write` took off a first request of Claude Code 2.1.358: the least of two models. */
export const FEW_TOOLS = { names: ["Bash", "Read", "Edit", "Write"], savedTokens: 7300 } as const;

const SUMMARY_RISK = "A summary loses detail, and the agent may have to ask or look again.";

const claudeEnv = (name: string, value: number): string =>
  `"env": { "${name}": "${value}" } in ~/.claude/settings.json`;
const codexConfig = (name: string, value: number): string => `${name} = ${value} in ~/.codex/config.toml`;

function compactAt(agent: string, tokens: number, paste: string): Setting {
  const name = `compact-at:${tokens}`;
  return {
    name,
    change: `Compact the conversation into a summary once it reaches ${formatCount(tokens)} tokens.`,
    paste,
    risk: SUMMARY_RISK,
    example: [agent, `${agent}-early-compaction.yaml`],
    policy: {
      name,
      history: fullHistory,
      compacts: (inputTokens) => inputTokens >= tokens,
      touches: ({ sized }) => sized.some(({ inputTokens }) => inputTokens >= tokens),
    },
  };
}

function capOutput(agent: string, characters: number, tool: RegExp, subject: string, paste: string): Setting {
  const name = `cap-output:${characters}`;
  return {
    name,
    change: `Cut ${subject} to ${formatCount(characters)} characters.`,
    paste,
    risk: "The agent may run a command again to see what was cut.",
    example: [agent, `${agent}-capped-output.yaml`],
    policy: {
      name,
      history: capResults(({ name, result }) =>
        result.length > characters && tool.test(name)
          ? cutEnds(result, characters / 2, "[... cut ...]")
          : result,
      ),
      touches: ({ sized }) =>
        sized.some(({ newest }) =>
          newest?.entries.some(
            (entry) => entry.kind === "tool" && entry.result.length > characters && tool.test(entry.name),
          ),
        ),
    },
  };
}

function freshStart(command: string): Setting {
  const name = "fresh-after-pause";
  return {
    name,
    change: "After a pause in which the cache expired, start afresh from a summary instead of carrying on.",
    paste: `${command} at the prompt, before your first message after the pause`,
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

const hourCache = (paste: string, example?: Setting["example"]): Setting => ({
  name: "cache:1h",
  change: "Keep the prompt cache for an hour instead of five minutes.",
  paste,
  risk: "The model sees the same text. Each cache write costs 60% more, so it pays only while you pause as often.",
  ...(example && { example }),
});

const shortCache = (paste: string): Setting => ({
  name: "cache:5m",
  change: "Keep the prompt cache for five minutes instead of an hour.",
  paste,
  risk: "The model sees the same text. Each pause of over five minutes then pays for the whole conversation again.",
});

const COMPACTION_SIZES = [100_000, 150_000, 250_000];
const CAP_SIZES = [8000, 16_000];
/** Codex takes a token to be this many bytes when it cuts a result. */
const CODEX_BYTES_PER_TOKEN = 4;

/** By log format. Settings of one kind share the start of their name, and only the best of them is advised. */
const SETTINGS: Readonly<Record<string, readonly Setting[]>> = {
  "claude-code": [
    hourCache(claudeEnv("ENABLE_PROMPT_CACHING_1H", 1), ["claude-code", "claude-code-hour-cache.yaml"]),
    shortCache(claudeEnv("FORCE_PROMPT_CACHING_5M", 1)),
    ...COMPACTION_SIZES.map((tokens) => {
      const window = tokens + CLAUDE_COMPACTION_MARGIN;
      const paste = `${claudeEnv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window)}, or claude --autocompact ${window}`;
      return compactAt("claude-code", tokens, paste);
    }),
    ...CAP_SIZES.map((size) =>
      capOutput(
        "claude-code",
        size,
        /^Bash$/,
        "each shell command's output",
        claudeEnv("BASH_MAX_OUTPUT_LENGTH", size),
      ),
    ),
    freshStart("/compact"),
    {
      name: "few-tools",
      change: `For work that needs only ${FEW_TOOLS.names.join(", ")}, leave the other tools out of the prompt.`,
      paste: `claude --tools ${FEW_TOOLS.names.join(",")} on the command line`,
      risk: "The agent cannot call the other tools. Only logs that called no other are counted, at a size measured on one release.",
      example: ["claude-code", "claude-code-few-tools.yaml"],
    },
    {
      name: "unused-servers",
      change: "Switch off the MCP servers that were never called.",
      paste: "/mcp at the prompt, then disable each",
      risk: "The agent cannot use them until you switch them on again.",
    },
  ],
  codex: [
    ...COMPACTION_SIZES.map((tokens) =>
      compactAt("codex", tokens, codexConfig("model_auto_compact_token_limit", tokens)),
    ),
    ...CAP_SIZES.map((size) =>
      capOutput(
        "codex",
        size,
        /./,
        "each tool's output",
        codexConfig("tool_output_token_limit", size / CODEX_BYTES_PER_TOKEN),
      ),
    ),
    freshStart("/compact"),
  ],
  pi: [
    hourCache("export PI_CACHE_RETENTION=long in your shell's profile"),
    shortCache("unset PI_CACHE_RETENTION in your shell's profile"),
    freshStart("/compact"),
  ],
  "gemini-cli": [freshStart("/compress")],
  opencode: [freshStart("/compact")],
};

export const settingsFor = (format: string): readonly Setting[] => SETTINGS[format] ?? [];
