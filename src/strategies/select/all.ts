import type { Excerpt } from "../../conversation/transcript.ts";
import type { Repo } from "../../repo/snapshot.ts";
import type { SelectPart, SelectView } from "../types.ts";

export function wholeFiles(repo: Repo): Excerpt[] {
  return [...repo.values()].map(({ path, text }) => ({ path, text, scope: "whole" }));
}

export const selectAll: SelectPart = Object.assign(
  ({ repo }: SelectView) => ({ excerpts: wholeFiles(repo) }),
  { sends: "all" as const },
);
