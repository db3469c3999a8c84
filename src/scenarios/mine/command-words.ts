import { InputError } from "../../core/errors.ts";

const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([\s'"\\])/gs;
const SHELL_SYNTAX = /[|&;<>`]|\$[\w({]/;

/** The words of `--test`, split and unquoted as a shell would. Nothing is expanded, as no shell runs them. */
export function commandWords(text: string): string[] {
  const typed = text.match(WORD) ?? [];
  if (text.replace(WORD, "").trim() !== "")
    throw new InputError(`--test has a quote that is not closed: ${text}. Close it.`);
  if (typed.length === 0) throw new InputError('--test is empty. Give a command, such as "pytest {tests}".');
  if (typed.some((word) => SHELL_SYNTAX.test(word.replace(QUOTED, "")))) {
    throw new InputError(
      `--test is run with no shell, so this would not work: ${text}. Name a shell, as in --test "sh -c 'make && pytest {tests}'".`,
    );
  }
  const words = typed.map((word) =>
    word.replace(
      QUOTED,
      (_, single, double, escaped) => single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped,
    ),
  );
  if (words.every((word) => /^\w+=/.test(word)))
    throw new InputError(`--test names no program: ${text}. Put the command after its variables.`);
  return words;
}
