import { structuredPatch } from "diff";
import type { RepoFile } from "../../repo/snapshot.ts";
import { replacementsBetween } from "../replacements.ts";
import type { Commit } from "./commit.ts";
import { isCode, isProse } from "./file-roles.ts";

const MAX_NEEDS = 6;
/** A shorter line could be anywhere, and a longer one is data. */
const TELLING_LINE = /^.{12,200}$/;
const COMMENT = /^(#|\/\/|\/?\*|--|"""|''')/;
const MAX_EDITED_LINES = 20_000;

/** The lines of each hunk, each after its mark: `+`, `-` or a space. */
export function hunksOf(before: string, after: string, context: number): string[][] {
  const patch = structuredPatch("", "", before, after, "", "", { context, maxEditLength: MAX_EDITED_LINES });
  return patch?.hunks.map(({ lines }) => lines.filter((line) => line[0] !== "\\")) ?? [];
}

const marked = (lines: readonly string[], mark: string): string[] =>
  lines.filter((line) => line[0] === mark).map((line) => line.slice(1).trim());

/** The files of the fix that its tests can depend on: its code, or with none, all but its documents. */
export function workingFiles({ fix }: Commit): RepoFile[] {
  const working = fix.filter(({ path }) => !isProse(path));
  const code = working.filter(({ path }) => isCode(path));
  return code.length > 0 ? code : working;
}

/** The lines of code by which the fix can be recognised. */
export function linesAddedBy(commit: Commit): string[] {
  return workingFiles(commit).flatMap(({ path, text }) => {
    const before = commit.start.get(path)?.text ?? "";
    return marked(hunksOf(before, text, 0).flat(), "+").filter(
      (line) => TELLING_LINE.test(line) && !COMMENT.test(line) && !before.includes(line),
    );
  });
}

/** A line from each place that the fix changes, which whoever makes it must have seen. Each file's first come first. */
export function needsOf(commit: Commit, task: string): string[] {
  const files = workingFiles(commit);
  const originals = files.map(({ path }) => commit.start.get(path)?.text ?? "");
  const all = originals.join("\n");
  const isUnique = (line: string): boolean => all.indexOf(line) === all.lastIndexOf(line);
  const places = files.flatMap(({ text }, file) =>
    hunksOf(originals[file] ?? "", text, 3).flatMap((lines, rank) => {
      const seen = [...marked(lines, "-"), ...marked(lines, " ")].filter(
        (line) => /\w/.test(line) && !task.includes(line),
      );
      const telling = seen.filter((line) => TELLING_LINE.test(line));
      const need = telling.find(isUnique) ?? telling[0] ?? seen.find((line) => line.length < 12);
      return need ? [{ need, rank }] : [];
    }),
  );
  return [...new Set(places.sort((a, b) => a.rank - b.rank).map(({ need }) => need))].slice(0, MAX_NEEDS);
}

/** A code fence that nothing in the text can close. */
export function fenced(text: string, tag = ""): string {
  const fence = "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${fence}${tag}\n${text.replace(/\n?$/, "\n")}${fence}`;
}

/** The fix as a one-shot reply would give it. */
export function referenceOf({ fix, start }: Commit): string {
  return fix
    .map(({ path, text }) => {
      const before = start.get(path)?.text;
      const blocks = (before ? replacementsBetween(before, text) : undefined)?.map(
        (each) => `<<<<<<< SEARCH\n${each.old}=======\n${each.new}>>>>>>> REPLACE\n`,
      );
      return `${path}\n${fenced(blocks?.join("") ?? text)}`;
    })
    .join("\n\n");
}
