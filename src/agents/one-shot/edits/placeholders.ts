import type { Language } from "../../../repo/syntax.ts";
import { DIALECTS } from "./dialects.ts";

const OMISSION =
  /^\W*(?:\.{3}|…)|\b(?:rest|remainder) of (?:the |your )?(?:\w+ )?(?:code|file|class|function|methods?|module|implementation|body|impl|logic)\b|^\W*(?:(?:the|all|keep|your) )*(?:rest|existing|other|remaining|previous|everything else)\b.*(?:unchanged|same|as before|omitted|here|as is|\.{3}|(?:code|methods|functions|fields|members|imports|constants)\W*$)|^\W*(?:unchanged|same as before|no changes?)\W*$/i;

/** Whether a comment stands for code that was left out. */
export function isPlaceholder(comment: string): boolean {
  return (
    comment.length < 160 &&
    !comment.trim().includes("\n") &&
    OMISSION.test(comment.replace(/^(?:#|\/\/|\/\*)/, ""))
  );
}

/** Turns placeholders that are not valid code, such as "... rest unchanged ...", into comments. */
export function withPlaceholdersAsComments(code: string, language: Language): string {
  const worded =
    /^([ \t]*)([[(]?(?:(?:\.{3}|…) +\(?[a-z]+ [a-z .)\]]+|…|\.{3}[a-z]+ [a-z ]+\.{3})[\])]?)$/gim;
  if (DIALECTS[language].isIndented) {
    // A comment alone is no body, so one that stands for a whole body gets an ellipsis below it.
    const commentAsBody = /(?<=:\n)([ \t]+)(#.*)\n(?!(?:[ \t]*\n){0,5}\1)/g;
    return `${code.replace(worded, "$1# $2")}\n`.replace(
      commentAsBody,
      (written, indent: string, comment: string) =>
        isPlaceholder(comment) ? `${written}${indent}...\n` : written,
    );
  }
  return code
    .replace(worded, "$1// $2")
    .replace(/^([ \t]*)\.{3}[ \t]*$/gm, "$1// ...")
    .replace(/\{ ?\.{3} ?\}/g, "{ /* ... */ }");
}
