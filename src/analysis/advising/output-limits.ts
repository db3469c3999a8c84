import type { Entry } from "../../conversation/transcript.ts";
import { cutEnds } from "../../strategies/history/cap.ts";

// What each client sends of a long tool result under its own limit. test/real-agents holds these to the programs.

export type OutputLimit = (entry: Pick<Extract<Entry, { kind: "tool" }>, "name" | "result">) => string;

export const CLAUDE_PREVIEW_CHARACTERS = 2000;
const CLAUDE_FAILURE = /^Exit code \d+\n/;
/** A stand-in of the usual size. */
const CLAUDE_SAVED_FILE =
  "/home/someone/.claude/projects/-home-someone-work-project/3f9c1b7e-52ad-4c08-9e61-b7d40a85c2f3/tool-results/b7kq2x9wd.txt";

/** Claude Code moves a long output to a file. That of a command which failed, it cuts short instead. */
export const claudeShellLimit =
  (characters: number): OutputLimit =>
  ({ name, result }) => {
    if (name !== "Bash" || result.length <= characters) return result;
    const failure = CLAUDE_FAILURE.exec(result)?.[0];
    if (failure) return result.slice(0, failure.length + characters);
    const head = result.slice(0, CLAUDE_PREVIEW_CHARACTERS);
    const lineEnd = head.lastIndexOf("\n");
    return [
      "<persisted-output>",
      `Output too large (${(result.length / 1024).toFixed(1)}KB). Full output saved to: ${CLAUDE_SAVED_FILE}`,
      "\nPreview (first 2KB):",
      lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head,
      "...\n</persisted-output>",
    ].join("\n");
  };

export const CODEX_CHARACTERS_PER_TOKEN = 4;
/** Its shell tools cut to the limit and add a header. All else, such as code mode's `exec`, is allowed a fifth more. */
const CODEX_SHELL = /^(shell|shell_command|exec_command|write_stdin)$/;
const CODEX_HEADER_CHARACTERS = 185;
const CODEX_ALLOWANCE = 1.2;

export const codexOutputLimit =
  (tokens: number): OutputLimit =>
  ({ name, result }) => {
    const limit = tokens * CODEX_CHARACTERS_PER_TOKEN;
    const kept = CODEX_SHELL.test(name) ? limit + CODEX_HEADER_CHARACTERS : limit * CODEX_ALLOWANCE;
    if (result.length <= kept) return result;
    const cutTokens = Math.ceil((result.length - kept) / CODEX_CHARACTERS_PER_TOKEN);
    const cut = cutEnds(result, Math.floor(kept / 2), `…${cutTokens} tokens truncated…`);
    return cut.length < result.length ? cut : result;
  };
