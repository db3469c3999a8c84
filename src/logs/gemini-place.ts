import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readTextFile } from "../core/read-text-file.ts";

/** Gemini CLI keeps a project's sessions in `PROJECT/chats/`, and each one's subagents in a folder named by its id. */
export function geminiPlaceOf(path: string): { folder: string | undefined; parentId: string | undefined } {
  const [, folder, parentId] =
    /^(.*)[\\/]chats[\\/](?:(?:[^\\/]+[\\/])*([^\\/]+)[\\/])?[^\\/]+$/.exec(resolve(path)) ?? [];
  return { folder, parentId };
}

/** The folder that the agent worked in. The log itself gives only a hash of it. */
export function geminiProjectOf(path: string): string | undefined {
  const { folder } = geminiPlaceOf(path);
  const marker = folder && join(folder, ".project_root");
  return (marker && existsSync(marker) && readTextFile(marker, "project marker").trim()) || undefined;
}
