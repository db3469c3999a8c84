import { parseJson } from "../../core/parse-json.ts";
import { oneLine, shellQuote } from "../../core/text.ts";

// What `--show-text` shows of a tool call. Any value may be a secret, so a word is shown only if it is on a list here.

const HIDDEN = "…";
const MAX_READ_LENGTH = 2000;
const MAX_LENGTH = 120;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const FILE_ENDING = anyOf(`
  [cm]?[jt]sx? pyi? ipynb go mod sum rs java kts? scala swift rb php cs [ch](?:pp)? cc sh ps1 sql proto tf vue svelte
  s?css html? xml svg png jpe?g pdf mdx? rst txt log csv tsv jsonl? ya?ml toml ini cfg conf lock gradle diff patch`);
/** It ends as files do, or starts as only a path does. A first part with a dot in it may be a host. */
const PATH = new RegExp(
  `^(?:(?![\\w-]+\\.[\\w.-]+/)[\\w./~-]*(?:\\.${FILE_ENDING}|\\b(?:Make|Docker)file)|(?:\\.\\.?|~)(?:/[\\w.-]*)*)$`,
);
const PROGRAM = /^(?:[\w./~-]*\/)?[a-z][a-z\d._+-]{0,23}$/;
const SUBCOMMAND = new RegExp(
  `^${anyOf("add api build check commit diff exec get install lint list log logs pr run show status test vet view")}$`,
);
/** A longer run of letters after one dash may be a flag with its value attached, as in `-ppassword`. */
const FLAG = new RegExp(`^(?:--[a-z]+(?:-[a-z]+)*|-[a-zA-Z]{1,3}|-${anyOf("name type path exec race")})$`);
const NAME_BEFORE_VALUE = /^(?:--[a-z]+(?:-[a-z]+)*=|-[a-zA-Z])/;
const VARIABLE = /^[A-Za-z_]\w*=/;

/** Past these, quotes nest or data follows, so it is no longer sure which word is a program. */
const NESTING = /\$[({']|`|<</;
const TOKEN = /(\d?[<>]+(?:&\d)?)|([|&;]+)|([\n(#])|(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[^\s|&;<>("'\\])+/gs;

function argumentOf(word: string, isFirst: boolean): string {
  const bare = word.replace(/^(["'])(.*)\1$/, "$2");
  if (PATH.test(bare) && !bare.startsWith("-")) return bare;
  if (FLAG.test(word) || (isFirst && SUBCOMMAND.test(word))) return word;
  return (NAME_BEFORE_VALUE.exec(word)?.[0] ?? "") + HIDDEN;
}

function outlineOfCommand(command: string): string {
  const [plain = "", nested] = command.trim().replaceAll("\\\n", " ").split(NESTING, 2);
  const shown: string[] = [];
  let position = 0;
  for (const [word, redirection, separator, end] of plain.matchAll(TOKEN)) {
    if (end) return [...shown, HIDDEN].join(" ");
    const variable = position === 0 && VARIABLE.exec(word)?.[0];
    if (separator) position = 0;
    if (redirection) position += 2;
    if (separator || redirection) shown.push(word);
    else if (variable) shown.push(variable + HIDDEN);
    else shown.push(position++ === 0 && PROGRAM.test(word) ? word : argumentOf(word, position === 2));
  }
  return [...shown, ...(nested === undefined ? [] : [HIDDEN])].join(" ");
}

function commandOf(given: unknown): string | undefined {
  if (!Array.isArray(given)) return typeof given === "string" ? given : undefined;
  const words = given.map(String);
  return /^(ba|z)?sh -\w*c$/.test(words.slice(0, 2).join(" ")) ? words[2] : words.map(shellQuote).join(" ");
}

/** A call's programs, flags and paths of files, with an ellipsis for all else. */
export function outlineOfCall(written: string): string {
  const { command, cmd, file_path, filePath, notebook_path, path } = Object(parseJson(written));
  const file: unknown = file_path ?? filePath ?? notebook_path ?? path;
  const parts = [
    outlineOfCommand(commandOf(command ?? cmd)?.slice(0, MAX_READ_LENGTH) ?? ""),
    typeof file === "string" && PATH.test(file.replace(/^[a-z]:|[\\ @[\]()]/gi, "/")) && file,
  ];
  return (
    oneLine(
      parts
        .filter(Boolean)
        .join(" ")
        .replace(/…( …)+/g, HIDDEN),
      MAX_LENGTH,
    ) || HIDDEN
  );
}
