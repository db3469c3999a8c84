import type { Paste } from "../findings.ts";

/** How to make a change: as one phrase, and as alternatives that can be pasted. */
export interface HowTo {
  readonly setting: string;
  readonly paste: readonly Paste[];
}

export const CLAUDE_SETTINGS = "~/.claude/settings.json";
export const CODEX_CONFIG = "~/.codex/config.toml";

export function claudeEnv(variables: Readonly<Record<string, string | number>>): HowTo {
  const pairs = Object.entries(variables).map(([name, value]) => `"${name}": "${value}"`);
  const member = `"env": { ${pairs.join(", ")} }`;
  return {
    setting: `${member} in ${CLAUDE_SETTINGS}`,
    paste: [{ file: CLAUDE_SETTINGS, text: `{ ${member} }` }],
  };
}

/** At the end of the file, the line would belong to its last table, and do nothing. */
export const codexConfig = (name: string, value: number): HowTo => ({
  setting: `${name} = ${value} in ${CODEX_CONFIG}`,
  paste: [
    { file: CODEX_CONFIG, text: `${name} = ${value} # above any [section]` },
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
