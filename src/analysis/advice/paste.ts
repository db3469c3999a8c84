import { posix } from "node:path";
import type { Analysis, Paste } from "../findings.ts";

/** How to make a change: as one phrase, and as alternatives that can be pasted. */
export interface HowTo {
  readonly setting: string;
  readonly paste: readonly Paste[];
}

const HOME = "~/";
export const CLAUDE_SETTINGS = `${HOME}.claude/settings.json`;
export const CODEX_CONFIG = `${HOME}.codex/config.toml`;
export const PI_SETTINGS = `${HOME}.pi/agent/settings.json`;

type JsonSettings = Readonly<Record<string, string | Readonly<Record<string, string>>>>;

const jsonLine = (settings: JsonSettings): string => JSON.stringify(settings, null, 1).replace(/\n */g, " ");

export function jsonSettings(file: string, settings: JsonSettings): HowTo {
  const text = jsonLine(settings);
  return { setting: `${text.slice(2, -2)} in ${file}`, paste: [{ file, text }] };
}

export const claudeEnv = (variables: Readonly<Record<string, string | number>>): HowTo =>
  jsonSettings(CLAUDE_SETTINGS, {
    env: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, String(value)])),
  });

/** At the end of the file, the line would belong to its last table, and do nothing. */
export const codexConfig = (name: string, value: number | string): HowTo => ({
  setting: `${name} = ${JSON.stringify(value)} in ${CODEX_CONFIG}`,
  paste: [
    { file: CODEX_CONFIG, text: `${name} = ${JSON.stringify(value)} # above any [section]` },
    { file: null, text: `codex -c ${name}=${value}` },
  ],
});

export const command = (text: string, where = ""): HowTo => ({
  setting: `${text} ${where}`.trim(),
  paste: [{ file: null, text }],
});

export const either = (first: HowTo, second: HowTo): HowTo => ({
  setting: `${first.setting}, or ${second.setting}`,
  paste: [...first.paste, ...second.paste],
});

export const isInHome = (file: string): boolean => file.startsWith(HOME);

/** Claude Code and Codex also read their file from a project's folder, which is named alone, as checkouts lie apart. */
export const withProjectFile = (ways: readonly Paste[], project: string): Paste[] =>
  ways.flatMap(({ file, text }) => [
    { file, text },
    ...(file === CLAUDE_SETTINGS || file === CODEX_CONFIG
      ? [{ file: posix.join(project, file.slice(HOME.length)), text }]
      : []),
  ]);

function mergedJson(texts: readonly string[]): string {
  const merged: Record<string, JsonSettings[string]> = {};
  for (const [name, value] of texts.flatMap((text) => Object.entries(JSON.parse(text) as JsonSettings)))
    merged[name] = typeof value === "object" ? Object.assign({}, merged[name], value) : value;
  return jsonLine(merged);
}

/** One document for each file. */
export function combinedByFile(pastes: readonly Paste[]): Analysis["combined"] {
  return [...new Set(pastes.flatMap(({ file }) => file ?? []))].map((file) => {
    const texts = pastes.flatMap((each) => (each.file === file ? each.text : []));
    return { file, text: file.endsWith(".json") ? mergedJson(texts) : texts.join("\n") };
  });
}
