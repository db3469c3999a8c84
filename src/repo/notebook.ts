import type { RepoFile } from "./snapshot.ts";

const EMPTIED: Readonly<Record<string, string>> = { outputs: "[]", attachments: "{}", widgets: "{}" };
const MARKER = /("outputs": \[\]|"(?:attachments|widgets)": \{\})/;
/** A key whose value is left out, any other string, or a bracket. */
const TOKEN =
  /"(outputs(?="\s*:\s*\[)|(?:attachments|widgets)(?="\s*:\s*\{))"|"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

/** A notebook without its outputs and pictures. Its format remembers them, so they are still there when it is saved. */
export function withoutOutputs(file: RepoFile): RepoFile {
  const parts: string[] = [];
  let [text, copied, depth] = ["", 0, 0];
  let open: { key: string; start: number; depth: number } | undefined;
  for (const { 0: token, 1: key, index } of file.text.matchAll(TOKEN)) {
    if (key) open ??= { key, start: index, depth };
    else if (token === "[" || token === "{") depth++;
    else if ((token === "]" || token === "}") && --depth === open?.depth) {
      text += `${file.text.slice(copied, open.start)}"${open.key}": ${EMPTIED[open.key]}`;
      copied = index + 1;
      parts.push(file.text.slice(open.start, copied));
      open = undefined;
    }
  }
  text += file.text.slice(copied);
  return { ...file, text, format: { ...file.format, omitted: { text, marker: MARKER, parts } } };
}
