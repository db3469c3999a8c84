import { PLAIN_TEXT } from "../core/file-text.ts";
import { hashText } from "../core/text.ts";
import type { Repo, RepoFile } from "../repo/snapshot.ts";

/** Changes to what should not matter. They depend on the seed alone, so every arm of a trial gets the same. */
export interface Perturbation {
  repo(repo: Repo): Repo;
  task(text: string): string;
}

export const UNPERTURBED: Perturbation = { repo: (repo) => repo, task: (text) => text };

const UNRELATED_NOTES = {
  "office-plants": "Water the fern on Mondays. The cactus by the window needs nothing until spring.",
  "lunch-rota": "Soup on Tuesdays, noodles on Thursdays. Whoever cooks does not wash up.",
  "book-club": "We meet by the river in June. Bring a novel that you would lend to a friend.",
  "bike-shed": "The shed is being repainted. Please park along the north fence until Friday.",
  "picnic-plan": "Blankets, lemonade and a kite. If it rains, we eat in the greenhouse.",
};
const ADDED_FILES = 3;
/** Spacing can matter in code and in quoted text, so those are matched first and left alone. */
const KEPT_OR_GAP =
  /(`{3,})[\s\S]*?(?:\1|$(?![\s\S]))|`.*?`|".*?"|(?<!\w)'.*?'|^[ \t].*|(?<=[a-z][.,?:]?)( )(?=[a-zA-Z])/gm;

export function perturbation(seed: number): Perturbation {
  const rankOf = (key: string | number): string => hashText(`${seed} ${key}`);
  const shuffled = (files: readonly RepoFile[]): RepoFile[] =>
    files
      .map((file) => [rankOf(file.path), file] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, file]) => file);
  const notes = Object.entries(UNRELATED_NOTES).map(([name, text]) => ({
    path: `${name}.txt`,
    text: `${text}\n`,
    format: PLAIN_TEXT,
  }));
  const added = shuffled(notes).slice(0, ADDED_FILES);
  return {
    repo: (repo) =>
      new Map(
        shuffled([...repo.values(), ...added.filter(({ path }) => !repo.has(path))]).map((file) => [
          file.path,
          file,
        ]),
      ),
    task: (text) =>
      `${text.replace(KEPT_OR_GAP, (match, _, gap, at) => (gap && rankOf(at) < "4" ? "  " : match))}${"\n".repeat(1 + (seed % 2))}`,
  };
}
