import { sum } from "../core/sum.ts";
import { escapeRegExp } from "../core/text.ts";
import { inputTokensOf } from "./chat-tokens.ts";
import { type Request, textOf } from "./messages.ts";
import type { Tokenizer } from "./tokenizer.ts";

export const PART_KINDS = ["system", "tool", "mcp", "instructions", "skills", "other"] as const;

/** One thing that a request holds. An `mcp` part is one server, and an `instructions` part one file. */
export interface Part {
  readonly kind: (typeof PART_KINDS)[number];
  readonly name: string;
  readonly tokens: number;
}

/** What is known of the repo that a request came from. All of it is optional. */
export interface Surroundings {
  /** The folder that the program worked in. Paths in it are given relative to it. */
  readonly folder?: string;
  /** Files that may be in the request with nothing to mark them. */
  readonly files?: readonly { readonly path: string; readonly text: string }[];
  /** MCP servers as the user spells them. Programs write other characters than letters and digits as `_`. */
  readonly servers?: readonly string[];
}

type Label = Omit<Part, "tokens">;

/** The group `text` of a match, or else all of it, belongs to a part. That is named by its group `name`, or else here. */
interface Marker {
  readonly kind: Part["kind"];
  readonly name?: string;
  readonly pattern: RegExp;
}

const CLAUDE_FILE = String.raw`Contents of (?<name>[^\n]+) \([^\n]*\):\n\n`;

/** How Claude Code, Codex and pi set these parts off. Files come first, since they can hold any of the others' words. */
const FILE_MARKERS: readonly Marker[] = [
  {
    kind: "instructions",
    pattern: new RegExp(
      String.raw`^${CLAUDE_FILE}(?<text>[^]*?)(?=\n\n${CLAUDE_FILE.replace("?<name>", "?:")}|\n</system-reminder>|(?![^]))`,
      "gm",
    ),
  },
  {
    kind: "instructions",
    name: "AGENTS.md",
    pattern: /^# AGENTS\.md instructions[^\n]*\n\n<INSTRUCTIONS>\n(?<text>.*?)<\/INSTRUCTIONS>/gms,
  },
  {
    kind: "instructions",
    pattern: /<project_instructions path="(?<name>[^"]+)">\n(?<text>.*?)<\/project_instructions>/gs,
  },
];

const LIST_MARKERS: readonly Marker[] = [
  { kind: "skills", name: "skills", pattern: /<((?:available_)?skills(?:_instructions)?)>.*?<\/\1>/gs },
  {
    kind: "skills",
    name: "skills",
    pattern: /^The following skills are available.*\n(?:\n(?!<\/).+|\n(?=\n- ))+/gm,
  },
  // A tool that is only named until the model asks for it, and one that is declared for code mode.
  { kind: "mcp", pattern: /^(?:- )?mcp__(?<name>[\w-]+?)(?:__[\w.-]+|[: ].*)?$\n?/gm },
  { kind: "mcp", pattern: /^### `mcp__(?<name>[\w-]+?)__.*?(?=^#{2,3} [`m]|(?!.))/gms },
];

/** Where Claude Code gives what each server says of itself, under its name. */
const SERVER_SECTION = /^# MCP Server Instructions$.*?(?=<\/system-reminder>|^Today's date is|(?!.))/ms;

const MCP_TOOL = /^mcp__(.+?)__/;
/** A shorter file could be in a request by chance. */
const MIN_FILE_CHARACTERS = 40;
const FRAMING: Label = { kind: "other", name: "framing" };

export const plainServerName = (name: string): string => name.replace(/[^a-z\d]/gi, "_");

/** Splits the tokens of a request's texts by what they are spent on. */
export function itemiseTexts(
  request: Request,
  count: (text: string) => number,
  surroundings: Surroundings = {},
): Part[] {
  const { folder, files = [], servers = [] } = surroundings;
  const parts = new Map<string, Part>();
  const spellings = new Set(servers);

  function add({ kind, name: given }: Label, tokens: number): void {
    const isSame = (server: string): boolean => plainServerName(server) === plainServerName(given);
    if (kind === "mcp") spellings.add(given);
    const inFolder = folder && given.startsWith(folder) ? given.slice(folder.length + 1) : given;
    const name = kind === "mcp" ? ([...spellings].find(isSame) as string) : inFolder;
    const key = `${kind} ${name}`;
    if (tokens !== 0) parts.set(key, { kind, name, tokens: (parts.get(key)?.tokens ?? 0) + tokens });
  }

  /** Counts what the markers find, and gives the rest of the text. */
  const take = (text: string, markers: readonly Marker[], count: (text: string) => number): string =>
    markers.reduce((rest, { kind, name = "", pattern }) => {
      const matches = [...rest.matchAll(pattern)];
      for (const { 0: all, groups } of matches)
        add({ kind, name: groups?.name ?? name }, count(groups?.text ?? all));
      return matches.reduce((left, { 0: all, groups }) => left.replace(groups?.text ?? all, ""), rest);
    }, text);

  for (const { name, description, parameters } of request.tools ?? []) {
    const server = MCP_TOOL.exec(name)?.[1];
    const own = server ? description : take(description, LIST_MARKERS, (text) => count(JSON.stringify(text)));
    const tokens = count(JSON.stringify({ name, description: own, parameters }));
    add(server ? { kind: "mcp", name: server } : { kind: "tool", name }, tokens);
  }

  const quotable = files
    .map(({ path, text }) => ({ path, text: text.trim() }))
    .filter(({ text }) => text.length >= MIN_FILE_CHARACTERS)
    .sort((a, b) => b.text.length - a.text.length);
  for (const message of request.messages) {
    let rest = take(textOf(message).replaceAll("\r\n", "\n"), FILE_MARKERS, count);
    for (const { path, text } of quotable) {
      if (!rest.includes(text)) continue;
      add({ kind: "instructions", name: path }, count(text));
      rest = rest.replace(text, "");
    }
    rest = take(rest, LIST_MARKERS, count).replace(SERVER_SECTION, (section) => {
      // A server's own text may have headings too, so only those that name a server divide it.
      const names = [...spellings].map((name) => escapeRegExp(plainServerName(name)).replaceAll("_", "."));
      const heading = `## (${names.join("|") || "\\S+"})$`;
      const pattern = new RegExp(`^${heading.replace("(", "(?<name>")}[^]*?(?=^${heading}|(?![^]))`, "gm");
      return take(section, [{ kind: "mcp", pattern }], count);
    });
    const isSystem = message.role === "system";
    add(
      isSystem ? { kind: "system", name: "system prompt" } : { kind: "other", name: "messages" },
      count(rest),
    );
  }

  return [...parts.values()];
}

/** The same with the framing, so that the parts add up to the request's count. Largest first. */
export function itemise(request: Request, tokenizer: Tokenizer, surroundings?: Surroundings): Part[] {
  const parts = itemiseTexts(request, (text) => tokenizer.count(text), surroundings);
  const total = inputTokensOf({ kept: 0, added: request.messages, tools: request.tools }, tokenizer);
  const tokens = total - sum(parts, (part) => part.tokens);
  return [...parts, ...(tokens === 0 ? [] : [{ ...FRAMING, tokens }])].sort((a, b) => b.tokens - a.tokens);
}
