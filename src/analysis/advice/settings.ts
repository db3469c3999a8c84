import { formatCount } from "../../core/format.ts";
import { CODEX_BYTES_PER_TOKEN, codexCut } from "../../logs/formats/codex-items.ts";
import { type Cut, cutPart } from "../../logs/parts.ts";
import type { Part } from "../../logs/session.ts";
import type { Policy } from "../session/replay.ts";
import type { Difference } from "./live-test.ts";
import {
  CLAUDE_SETTINGS,
  claudeEnv,
  codexConfig,
  command,
  either,
  type HowTo,
  jsonSettings,
} from "./paste.ts";

/** Something that a client's user can change. */
export interface Setting extends HowTo {
  /** Its what-if's name, such as `compact-at:100000`. */
  readonly name: string;
  /** A few words, and one plain sentence. */
  readonly title: string;
  readonly change: string;
  readonly risk: string;
  /** How a run makes this change. Absent where it changes nothing that a model sees. */
  readonly tested?: Difference;
  /** Of two values of one setting, the larger takes less from the model. */
  readonly leeway?: number;
  /** Absent where the saving follows from the recorded counts alone. */
  readonly policy?: Policy;
}

/** Claude Code compacts this far short of the window that it is given. */
const CLAUDE_COMPACTION_MARGIN = 33_000;
/**
 * What `--tools` took off a first request of Claude Code 2.1.358: the least of three models. Without `ToolSearch`, every
 * MCP tool would be sent in full.
 */
export const FEW_TOOLS = {
  names: ["Bash", "Read", "Edit", "Write", "ToolSearch"],
  savedTokens: 7200,
} as const;

const COMPACTION_SIZES = [100_000, 150_000, 200_000, 250_000];
const CAP_SIZES = [8000, 16_000];
const SUMMARY_RISK = "A summary loses detail, so the agent may have to ask or look again.";

function compactAt(tokens: number, howTo: HowTo, option: string, remark = ""): Setting {
  return {
    name: `compact-at:${tokens}`,
    title: `Compact at ${formatCount(tokens)} tokens`,
    change: `Compact the conversation at ${formatCount(tokens)} tokens${remark}.`,
    ...howTo,
    risk: SUMMARY_RISK,
    leeway: tokens,
    tested: { option },
    policy: { compacts: (inputTokens) => inputTokens >= tokens },
  };
}

function claudeCompaction(tokens: number): Setting {
  const window = tokens + CLAUDE_COMPACTION_MARGIN;
  return compactAt(
    tokens,
    either(claudeEnv({ CLAUDE_CODE_AUTO_COMPACT_WINDOW: window }), command(`claude --autocompact ${window}`)),
    `compact-window:${window}`,
    ` (Claude Code compacts ${formatCount(CLAUDE_COMPACTION_MARGIN)} below its setting, hence ${window})`,
  );
}

/** What a client sends of a long result under its own limit. test/real-agents holds these to the programs. */
type OutputLimit = (result: Pick<Part, "tool" | "characters" | "isFailure">) => Cut | undefined;

const CLAUDE_PREVIEW_CHARACTERS = 2000;
/** The words around the preview, with a file's path of the usual size. */
const CLAUDE_NOTICE_TOKENS = 75;

/** Claude Code moves a long output to a file. That of a command which failed, it cuts short instead. */
export const claudeShellLimit =
  (limit: number): OutputLimit =>
  ({ tool, characters, isFailure }) => {
    if (tool !== "Bash" || characters <= limit) return undefined;
    return isFailure
      ? { head: limit, tail: 0, noticeTokens: 0 }
      : { head: CLAUDE_PREVIEW_CHARACTERS, tail: 0, noticeTokens: CLAUDE_NOTICE_TOKENS };
  };

/** Its shell tools cut to the limit and add a header. All else, such as code mode's `exec`, is allowed a fifth more. */
const CODEX_SHELL = /^(shell|shell_command|exec_command|write_stdin)$/;
const CODEX_HEADER_TOKENS = 46;
const CODEX_ALLOWANCE = 1.2;

export const codexOutputLimit =
  (tokens: number): OutputLimit =>
  ({ tool = "", characters }) => {
    const cut = codexCut(
      characters,
      CODEX_SHELL.test(tool) ? tokens + CODEX_HEADER_TOKENS : tokens * CODEX_ALLOWANCE,
    );
    if (!cut || 2 * cut.half + cut.notice.length >= characters) return undefined;
    return {
      head: cut.half,
      tail: cut.half,
      noticeTokens: Math.ceil(cut.notice.length / CODEX_BYTES_PER_TOKEN),
    };
  };

function capOutput(option: string, characters: number, cutOf: OutputLimit) {
  const policy: Policy = {
    limit(result, { ratio }) {
      const cut = cutOf(result);
      return cut ? cutPart(result, cut, ratio) : result;
    },
  };
  return {
    name: `cap-output:${characters}`,
    policy,
    leeway: characters,
    tested: { option },
  };
}

const claudeCap = (characters: number): Setting => ({
  ...capOutput(`shell-output:${characters}`, characters, claudeShellLimit(characters)),
  title: `Limit shell output to ${formatCount(characters)} characters`,
  change:
    `When a shell command prints over ${formatCount(characters)} characters, ` +
    `send only the first ${formatCount(CLAUDE_PREVIEW_CHARACTERS)} and the path of a file that holds it all.`,
  ...claudeEnv({ BASH_MAX_OUTPUT_LENGTH: characters }),
  risk: "The agent may open that file, which takes one more request and undoes the saving on that output.",
});

function codexCap(characters: number): Setting {
  const tokens = characters / CODEX_BYTES_PER_TOKEN;
  return {
    ...capOutput(`tool-output:${tokens}`, characters, codexOutputLimit(tokens)),
    title: `Limit tool output to ${formatCount(tokens)} tokens`,
    change: `Cut each tool's output to about ${formatCount(tokens)} tokens, keeping its start and its end.`,
    ...codexConfig("tool_output_token_limit", tokens),
    risk: "The agent may run a command again to see what was cut.",
  };
}

const freshStart = (typed: string): Setting => ({
  name: "fresh-after-pause",
  title: "Compact after a long pause",
  change: `When you have been away for so long that the cache has expired (five minutes, or an hour), type ${typed} before your next message.`,
  ...command(typed, "at the prompt, before your first message after the pause"),
  risk: SUMMARY_RISK,
  // A run has no pauses, so every task starts from a summary of those before it.
  tested: { strategy: "session=memory:4" },
  policy: { compacts: (_, isBackFromPause) => isBackFromPause },
});

const hourCache = (howTo: HowTo): Setting => ({
  name: "cache:1h",
  title: "Use the one-hour cache",
  change: "Keep the prompt cache for an hour instead of five minutes.",
  ...howTo,
  risk: "The model sees the same text. Writing to the cache costs 60% more, so this pays only if you keep pausing as often.",
});

const shortCache = (howTo: HowTo): Setting => ({
  name: "cache:5m",
  title: "Use the five-minute cache",
  change: "Keep the prompt cache for five minutes instead of an hour.",
  ...howTo,
  risk: "The model sees the same text. After each pause of over five minutes, you pay for the whole conversation again.",
});

const standardSpeed = (howTo: HowTo): Setting => ({
  name: "standard-speed",
  title: "Leave the fast tier",
  change: "Use the standard speed. The saving is what the fast tier cost above it, for the same tokens.",
  ...howTo,
  risk: "The model sees the same text, and you wait longer for each reply.",
});

/** By log format. Settings of one kind share the start of their name, and only one of them is advised. */
const SETTINGS: Readonly<Record<string, readonly Setting[]>> = {
  "claude-code": [
    hourCache(claudeEnv({ ENABLE_PROMPT_CACHING_1H: 1 })),
    {
      ...hourCache(jsonSettings(CLAUDE_SETTINGS, { promptCacheTtl: "1h" })),
      name: "cache:1h-main",
      title: "Use the one-hour cache, but not for subagents",
      change: "Keep the main conversation's cache for an hour instead of five minutes.",
    },
    standardSpeed(
      either(
        claudeEnv({ CLAUDE_CODE_DISABLE_FAST_MODE: 1 }),
        command("/fast", "at the prompt, to switch it off"),
      ),
    ),
    shortCache(claudeEnv({ FORCE_PROMPT_CACHING_5M: 1 })),
    ...COMPACTION_SIZES.map(claudeCompaction),
    ...CAP_SIZES.map(claudeCap),
    freshStart("/compact"),
    {
      name: "few-tools",
      title: "Start with fewer tools",
      change: `For work that needs only the tools ${FEW_TOOLS.names.join(", ")}, start Claude Code without the others.`,
      ...command(`claude --tools ${FEW_TOOLS.names.join(",")}`, "on the command line"),
      risk: "The agent cannot call the other tools. The saving counts only sessions that used no other.",
      tested: { option: "few-tools" },
    },
    {
      name: "unused-servers",
      title: "Switch off unused MCP servers",
      change: "Switch off the MCP servers that were never called.",
      ...command("/mcp", "at the prompt, then disable each"),
      risk: "The agent cannot use them until you switch them on again.",
      tested: { option: "no-mcp" },
    },
  ],
  codex: [
    ...COMPACTION_SIZES.map((tokens) =>
      compactAt(tokens, codexConfig("model_auto_compact_token_limit", tokens), `compact-at:${tokens}`),
    ),
    ...CAP_SIZES.map(codexCap),
    standardSpeed(codexConfig("service_tier", "default")),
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
