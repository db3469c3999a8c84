import { applyReply } from "../../../../src/agents/one-shot/edits/apply-reply.ts";
import { PLAIN_TEXT } from "../../../../src/core/file-text.ts";
import { type Repo, repoOf } from "../../../../src/repo/snapshot.ts";

export const fence = (code: string, tag = "python"): string => `\`\`\`${tag}\n${code}\n\`\`\``;

export const swap = (search: string, replace: string): string =>
  `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;

export function repoWith(files: Record<string, string>): Repo {
  return repoOf(Object.entries(files).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));
}

/** The changed files' texts by path, or the reason for failing. */
export async function edited(
  files: Record<string, string>,
  reply: string,
  defaultPath?: string,
  task?: string,
): Promise<Record<string, string> | string> {
  const result = await applyReply(repoWith(files), reply, defaultPath, task);
  return result.ok ? Object.fromEntries(result.changed.map(({ path, text }) => [path, text])) : result.reason;
}
