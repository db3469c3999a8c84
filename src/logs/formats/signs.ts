import type { ToolDefinition } from "../../conversation/messages.ts";
import { oneLine } from "../../core/text.ts";
import type { Sign } from "./reader.ts";
import type { Thread } from "./thread.ts";

const MAX_NAME_LENGTH = 40;
const MAX_NAMES = 3;

/** In real logs, 41 of 70 skills broke the cache in Claude Code's 2.1 releases before this one, and 1 of 25 from it on. */
export const SKILLS_KEEP_CACHE_FROM = "2.1.40";

export const REWOUND: Sign = { kind: "rewound", text: "the conversation was rewound" };

/** "a, b, c and 2 more" */
export function someOf(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const shown = distinct.slice(0, MAX_NAMES).map((name) => oneLine(name, MAX_NAME_LENGTH));
  return shown.join(", ") + (distinct.length > MAX_NAMES ? ` and ${distinct.length - MAX_NAMES} more` : "");
}

/** A server's name as the names of its tools spell it. */
export const asInTools = (server: string): string => server.replace(/[^\w-]/g, "_");

export const serverOf = (tool: string): string | undefined => /^mcp__(.+?)__/.exec(tool)?.[1];

/** Call the result with each value that a log gives for a setting. The thread hears of every change. */
export function watchSetting(
  kind: "mode" | "effort" | "version",
): (value: string | undefined, thread: Thread) => boolean {
  let last: string | undefined;
  return (value, thread) => {
    const before = last;
    last = value ?? last;
    if (before === undefined || last === undefined || before === last) return false;
    thread.notice({ kind, text: `${kind} ${someOf([before])} to ${someOf([last])}` });
    return true;
  };
}

type Named = ReadonlyMap<string, string>;

function differences(before: Named, after: Named, label: (name: string) => string): string {
  const groups = {
    added: [...after.keys()].filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
    changed: [...after].filter(([name, text]) => (before.get(name) ?? text) !== text).map(([name]) => name),
  };
  const phrases = Object.entries(groups).flatMap(([verb, names]) =>
    names.length > 0 ? `${someOf(names.map(label))} ${verb}` : [],
  );
  return phrases.join(", ") || "reordered";
}

export function toolChanges(before: readonly ToolDefinition[], after: readonly ToolDefinition[]): Sign[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const byName = (tools: readonly ToolDefinition[]): Named =>
    new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]));
  const [was, is] = [byName(before), byName(after)];
  const servers = (tools: Named): string[] => [...tools.keys()].flatMap((name) => serverOf(name) ?? []);
  const lacking = (these: Named, those: Named): string[] =>
    servers(these).filter((server) => !servers(those).includes(server));
  return [
    { kind: "tools", text: `tools: ${differences(was, is, (name) => name)}` },
    ...serverChanges(lacking(is, was), lacking(was, is)),
  ];
}

/** One for each server, so that two lines about it give one sign. */
export const serverChanges = (connected: readonly string[], disconnected: readonly string[]): Sign[] =>
  Object.entries({ connected, disconnected }).flatMap(([verb, names]) =>
    [...new Set(names)].map(
      (name): Sign => ({ kind: "server", text: `MCP server ${someOf([asInTools(name)])} ${verb}` }),
    ),
  );

/** A system prompt's parts are named by their headings. */
export function systemChanges(before: string, after: string): Sign[] {
  if (before === after) return [];
  const sections = (prompt: string): Named => {
    const found = new Map<string, string>();
    for (const text of prompt.split(/^(?=#{1,2} |gitStatus:)/m)) {
      const heading = /^(?:#{1,2} (.+)|(gitStatus):)/.exec(text);
      const name = heading?.[1] ?? heading?.[2] ?? "";
      found.set(name, (found.get(name) ?? "") + text.trimEnd());
    }
    return found;
  };
  const text = differences(sections(before), sections(after), (name) => (name ? `"${name}"` : "opening"));
  return [{ kind: "system prompt", text: `system prompt: ${text}` }];
}
