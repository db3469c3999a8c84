import { win32 } from "node:path";

const WORD_WITH_SLASH = /[^\s,;='"()]*[\\/][^\s,;='"()]*/g;
/** "3/4", "n/a", and a command that is typed at an agent's prompt. */
const NO_PATH = /^(\d+\/\d+|n\/a|\/(compact|compress|mcp))[.:]?$/;
const RECIPE_KEY = /(?:^|,)\s*(?:agent|select|history|layout|session|add-on|model)\s*=\s*/;

/**
 * For a page that is made to be shared: no text in `value` keeps a slash, but for the words of `published`. A path
 * keeps its last part. `typed` are the names and recipes that the user gave, whose paths may hold spaces, and must stay apart.
 */
export function withoutFolders<Value>(
  value: Value,
  typed: readonly string[],
  published: readonly string[] = [],
): Value {
  const allowed = new Set(published.flatMap((text) => text.match(WORD_WITH_SLASH) ?? []));
  const paths = [...new Set(typed.flatMap((text) => text.split(RECIPE_KEY)))].filter(
    (text) => /[\\/]/.test(text) && !allowed.has(text),
  );
  const renames = paths
    .map((path, index) => {
      const last = win32.basename(path);
      const isShared = paths.some((other) => other !== path && win32.basename(other) === last);
      return { path, name: isShared || typed.includes(last) ? `${index + 1}-${last}` : last };
    })
    .sort((a, b) => b.path.length - a.path.length);
  const shorten = (text: string): string =>
    renames
      .flatMap(({ path, name }) =>
        [path, path.replaceAll("'", "'\\''")].map((written) => ({ written, name })),
      )
      .reduce((rest, { written, name }) => rest.replaceAll(written, () => name), text)
      .replace(WORD_WITH_SLASH, (word) =>
        NO_PATH.test(word) || allowed.has(word) || allowed.has(word.replace(/[.:]$/, ""))
          ? word
          : win32.basename(word),
      );
  return JSON.parse(JSON.stringify(value), (_, field) =>
    typeof field === "string" && /[\\/]/.test(field) ? shorten(field) : field,
  );
}
