import { withoutLatex } from "./latex.ts";
import { wholeLiteral } from "./literal.ts";

const FENCE = /^\s*(?:`{3,}(?!`)|~{3,}(?!~))[^`]*$/;
const ASSIGNMENT = /^(?:[a-z]+ ){0,4}([\w.]+)(?: ?: ?\w+)? ?=(?!=)(.*)/;
const PRINTED = /^(?:print|console\.log)\((.*)\);?$/;

/** One spelling for the characters that replies vary, and no long runs of blanks. */
export function normalized(reply: string): string {
  const plain = reply
    .replace(/\r\n?/g, "\n")
    .replace(/[\ufeff\u200b]|<\|\w{1,20}\|>|<\/s>/g, "")
    .replace(/(?<=\d)[\u202f\u2009](?=\d{3}\b)/g, ",")
    .replace(/[\u00a0\u202f\u2009]/g, " ")
    .replace(/\s{40,}/g, (run) => (run.includes("\n") ? "\n" : " "))
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/[−‑]|(?<=^|\s)–(?=\d)/g, "-")
    .replaceAll("：", ":");
  return withoutLatex(plain);
}

/** Code gives a value by being one, by assigning or asserting it, or by showing it as output. */
function codeAsProse(lines: readonly string[]): string[] {
  const code = lines.join("\n").trim();
  if (wholeLiteral(code) !== undefined) return [`: ${code}`];
  return lines.map((line, index) => {
    const [statement = "", comment = ""] = line.split(/(?:^| )(?:#|\/\/) ?/, 2);
    if (lines[index - 1]?.startsWith(">>> ") && !line.startsWith(">>> ")) return `it returns ${line}`;
    const output = /^(?:\w+ ){0,2}(?:outputs?|prints?|returns?|result|[=-]?>|→):? ?(.*)/i.exec(comment)?.[1];
    if (output !== undefined || wholeLiteral(comment) !== undefined) return `it returns ${output ?? comment}`;
    const [, name, value] = ASSIGNMENT.exec(statement) ?? [];
    if (name)
      return wholeLiteral(value?.replace(/;$/, "") ?? "") === undefined ? "" : `\`${name}\` =${value}`;
    const isSaid = code === line || /^(?:assert |[A-Z][a-z]+:? )/.test(statement);
    return isSaid ? statement.replace(PRINTED, "$1") : "";
  });
}

/** The reply as sentences alone: code is reduced to what it says about values, and markup is dropped. */
export function plainProse(reply: string): string {
  const lines = reply
    .replace(/\\?\$/g, "")
    .split("\n")
    .map((line) => line.trim());
  const constantOf = (line: string): string[] => ASSIGNMENT.exec(line)?.[1]?.match(/^[A-Z][A-Z_\d]+$/) ?? [];
  // A file pasted whole holds the value without giving it.
  const isPasted = new Set(lines.flatMap(constantOf)).size > 1;
  const parts: string[][] = [[]];
  for (const line of lines) {
    if (FENCE.test(line)) parts.push([]);
    else if (!isPasted || constantOf(line).length === 0) parts.at(-1)?.push(line);
  }
  const isList = lines.filter((line) => /^\W*\d+[.)]\W/.test(line)).length > 1;
  return parts
    .flatMap((part, index) => (index % 2 === 1 ? codeAsProse(part) : part))
    .map((line) => line.replace(isList ? /^[#* ]*\d+[.)](?!\d)|^[-*+•>#]+ / : /^[-*+•>#]+ /, ""))
    .filter((line) => line !== "")
    .join("\n")
    .replace(/\*\*(?! \d)|<\/?(?:b|strong|code|p|em|value)>/g, "")
    .replace(/(?<!\S)([*_])([^\s*_]{1,40})\1(?!\w)/g, "$2")
    .replace(/(?<!\bis|:)\n: /g, "\n")
    .replace(/:?\n: /g, ": ");
}
