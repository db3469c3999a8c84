import { z } from "zod";
import { checkCanCreate, safePath } from "../../repo/paths.ts";
import { Refusal } from "../../repo/refusal.ts";
import { editedFile, withFiles } from "../../repo/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineTool, fileAt, type Tool } from "./tool.ts";

const MAX_FILE_CHARACTERS = 2_000_000;

const changing = (tool: Tool): Tool => ({ ...tool, changesFiles: true });

/** A snapshot's text has LF line ends, however its file was saved. */
const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

function save(workspace: Workspace, path: string, text: string): void {
  if (text.length > MAX_FILE_CHARACTERS) throw new Refusal("the file would be over 2,000,000 characters");
  workspace.repo = withFiles(workspace.repo, [editedFile(workspace.repo, path, text)]);
}

export const edit = changing(
  defineTool(
    "edit",
    "Replace the text old with new in a file. old must be in exactly one place, character for character.",
    { path: z.string(), old: z.string(), new: z.string() },
    (given, workspace) => {
      const { path, text } = fileAt(workspace.repo, given.path);
      // A call from a journal that was saved unmasked quotes the real values.
      const old = withLf(workspace.masked?.(given.old) ?? given.old);
      if (old === "" && text !== "")
        throw new Refusal("old is empty. Quote the text to replace, or use write");
      const at = text.indexOf(old);
      if (at < 0) throw new Refusal(`${path} does not hold that text. Read the file, and quote it exactly`);
      if (at !== text.lastIndexOf(old))
        throw new Refusal(`${path} holds that text in several places. Quote more of it`);
      save(workspace, path, text.slice(0, at) + withLf(given.new) + text.slice(at + old.length));
      return `Edited ${path}.`;
    },
  ),
);

export const write = changing(
  defineTool(
    "write",
    "Make a file, or replace all of one.",
    { path: z.string(), text: z.string() },
    (given, workspace) => {
      const path = safePath(given.path);
      if (!workspace.repo.has(path)) checkCanCreate(workspace.repo, path);
      const obstacle = workspace.whyUnwritable?.(path);
      if (obstacle) throw new Refusal(obstacle);
      save(workspace, path, withLf(given.text));
      return `Wrote ${path}.`;
    },
  ),
);
