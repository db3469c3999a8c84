import type { Excerpt } from "../../conversation/transcript.ts";
import type { Repo } from "../../repo/snapshot.ts";
import type { SelectPart } from "../types.ts";

export function wholeFiles(repo: Repo): Excerpt[] {
  return [...repo.values()].map(({ path, text }) => ({ path, text, scope: "whole" }));
}

export const selectAll: SelectPart = ({ repo }) => ({ excerpts: wholeFiles(repo) });
