import ignore from "ignore";
import { escapeRegExp, hashText, oneLine, plural } from "../core/text.ts";
import { findSecrets } from "./find-secrets.ts";
import type { Repo, RepoFile } from "./snapshot.ts";

/**
 * The secret values that have been met, each with the mask that stands for it. A repo is masked as it is read, so
 * selection, tools, diffs and references all agree. Values are put back only for code to run on.
 */
export interface Secrets {
  /** Whether the user has said that this file holds no real secret. */
  isLetIn(path: string): boolean;
  /** Finds the secrets in the files, and masks them wherever they stand. Unchanged files keep their identity. */
  hideIn(repo: Repo): Repo;
  hide(text: string): string;
  /** Takes what a model made up for harmless. Masking it would lose it, as no file could give it back on replay. */
  admit(text: string): void;
  /** Masks the values that are already known, in a text or in every text of some plain data. */
  masked<T>(data: T): T;
  restored<T>(data: T): T;
  /** The paths of the files that have been masked. */
  readonly maskedPaths: ReadonlySet<string>;
}

/** One word, so that code and addresses still parse. Its number is too short to tell a guessed password from others. */
const MASK = /MASKED_\d+_SECRET/g;
const MASK_NUMBERS = 100_000;

/** A password such as "postgres" is also an ordinary word, so it is masked only in an address. */
const patternOf = (value: string): string =>
  value.length >= 20 || /^(?=.*\d)(?=.*\D).{8}/.test(value)
    ? escapeRegExp(value)
    : `${escapeRegExp(value)}(?=@)(?<=//[^\\s:/]*:.{${value.length}})`;

/** Keeps the identity of whatever does not change. A call's `parent` is the whole conversation before it. */
function mapTexts<T>(data: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof data === "string") return change(data, key) as T;
  if (typeof data !== "object" || data === null || key === "parent" || key === "format") return data;
  const entries = Object.entries(data);
  const mapped = entries.map(([name, value]) => [name, mapTexts(value, change, name)] as const);
  if (mapped.every(([, value], at) => value === entries[at]?.[1])) return data;
  return (Array.isArray(data) ? mapped.map(([, value]) => value) : Object.fromEntries(mapped)) as T;
}

/** `notSecret` holds patterns as in .gitignore. */
export function openSecrets(notSecret: readonly string[] = []): Secrets {
  const letIn = ignore({ allowRelativePaths: true }).add(notSecret.map((each) => each.replace(/^\.\//, "/")));
  const [masks, values] = [new Map<string, string>(), new Map<string, string>()];
  const [harmless, maskedPaths] = [new Set<string>(), new Set<string>()];
  const seen = new WeakMap<RepoFile, RepoFile>();
  let known: RegExp | undefined;

  function learn(found: readonly string[]): void {
    for (const value of found) {
      if (masks.has(value) || harmless.has(value) || value.search(MASK) >= 0) continue;
      let number = Number.parseInt(hashText(value).slice(0, 8), 16) % MASK_NUMBERS;
      while (values.has(`MASKED_${number}_SECRET`)) number++;
      masks.set(value, `MASKED_${number}_SECRET`);
      values.set(`MASKED_${number}_SECRET`, value);
      known = undefined;
    }
  }

  function mask(text: string): string {
    if (masks.size === 0) return text;
    known ??= new RegExp(
      [...masks.keys()]
        .sort((a, b) => b.length - a.length)
        .map(patternOf)
        .join("|"),
      "g",
    );
    return text.replace(known, (value) => masks.get(value) as string);
  }

  const restore = (text: string, key: string): string =>
    text.replace(MASK, (word) => {
      const value = values.get(word) ?? word;
      return key === "arguments" ? JSON.stringify(value).slice(1, -1) : value;
    });
  const isLetIn = (path: string): boolean => notSecret.length > 0 && letIn.ignores(path);
  const admit = (text: string, path?: string): void => {
    for (const value of findSecrets(text, path)) harmless.add(value);
  };

  return {
    isLetIn,
    admit,
    maskedPaths,
    hideIn(repo) {
      const unseen = [...repo.values()].filter((file) => !seen.has(file));
      for (const { path, text } of unseen) if (isLetIn(path)) admit(text, path);
      for (const { path, text } of unseen) learn(findSecrets(text, path));
      for (const file of unseen) {
        const text = mask(file.text);
        const hidden = text === file.text ? file : Object.freeze({ ...file, text });
        if (hidden !== file) maskedPaths.add(file.path);
        seen.set(file, hidden).set(hidden, hidden);
      }
      if (masks.size === 0 || [...repo.values()].every((file) => seen.get(file) === file)) return repo;
      return new Map([...repo].map(([path, file]) => [path, seen.get(file) as RepoFile]));
    },
    hide(text) {
      learn(findSecrets(text));
      return mask(text);
    },
    masked: (data) => (masks.size === 0 ? data : mapTexts(data, mask)),
    restored: (data) => (masks.size === 0 ? data : mapTexts(data, restore)),
  };
}

/** The repo as code must find it. */
export function restoredRepo(secrets: Secrets, repo: Repo): Repo {
  const files = [...repo.values()];
  const whole = secrets.restored(files);
  return whole === files ? repo : new Map(whole.map((file) => [file.path, file]));
}

const NAMED_PATHS = 5;

function listed(paths: readonly string[]): string {
  const more = paths.length > NAMED_PATHS ? ` and ${plural(paths.length - NAMED_PATHS, "other file")}` : "";
  return oneLine(paths.toSorted().slice(0, NAMED_PATHS).join(", "), 300) + more;
}

/** What was kept from the model, followed by `howToLetIn`. */
export function describeSecrets(
  { maskedPaths }: Secrets,
  leftOut: readonly string[],
  howToLetIn: string,
): string | undefined {
  const facts = [
    ...(leftOut.length > 0 ? [`Left out as secret: ${listed(leftOut)}.`] : []),
    ...(maskedPaths.size > 0
      ? [`Secrets are masked in ${listed([...maskedPaths])}. Only well-known kinds are found.`]
      : []),
  ];
  return facts.length > 0 ? [...facts, howToLetIn].join(" ") : undefined;
}
