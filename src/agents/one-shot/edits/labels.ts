import type { Block } from "./blocks.ts";

const MAX_LABEL_LENGTH = 400;
const EXTENSIONLESS =
  /(?:^|[\\/])(?:Makefile|Dockerfile|LICENSE|Procfile|Gemfile|Justfile|CODEOWNERS|README)$/;
const KNOWN_EXTENSION =
  /\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|h|cpp|cs|swift|md|mdx|rst|txt|jsonc?|ya?ml|toml|ini|cfg|conf|env|xml|html|s?css|sql|sh|csv|mod|gradle|properties|lock|vue|svelte|proto|tf)$/i;
const LABEL_WORDS =
  /^(?:(?:the|new|updated?|modified|fixed|corrected|edit(?:ed)?|created?|in|for|final|full|complete|file ?(?:name|path)?|path|title|before|after|original|current|old)\b[ :=-]*){1,4}(?<=[ :=])/i;

function looksLikePath(text: string): boolean {
  if (!/^[\p{L}\d_.~@$%/\\[(][\p{L}\d_.~@$%+/\\:[\]()-]*$/u.test(text) || /:\/\/|^[^(]*\(.*\)$/.test(text))
    return false;
  const isRooted = /^(?:\.{1,2}[\\/]|~?[\\/]\w|\\\\|[a-z]:[\\/]|\.git[\\/])/i.test(text);
  return (
    isRooted ||
    KNOWN_EXTENSION.test(text) ||
    EXTENSIONLESS.test(text) ||
    /^\.[a-z][\w.-]+$|\/[\w-]*\.[a-z]\w*$/.test(text)
  );
}

/** A line without Markdown, quotes, notes in brackets, line numbers and words such as "File:". */
export function bareLabel(line: string): string {
  return line
    .slice(0, MAX_LABEL_LENGTH)
    .replace(/\[([^[\]]+)\]\([^()]*\)/, "$1")
    .replace(/[`*"']|<\/?(?:file|path|b|code)>|\p{Extended_Pictographic}\ufe0f?/gu, "")
    .trim()
    .replace(/^(?:(?:#+|\/\/|<!--|[-=>]+|\d+[.)]|\/(?= )) *)+/, "")
    .replace(/(?:[ :,;.=-]|-->|(?<= )\/| \([^()]*\)|:\d+(?:-\d+)?)$/, "")
    .replace(/^(.*?)(?:[ :,;.=-]|-->|(?<= )\/| \([^()]*\)|:\d+(?:-\d+)?){0,12}$/, "$1")
    .replace(LABEL_WORDS, "")
    .replace(/^[<[](.*)[>\]]$/, "$1");
}

/** The path, if the line is a path and nothing else. */
export function labelledPath(line: string): string | undefined {
  const label = bareLabel(line);
  return looksLikePath(label) ? label : undefined;
}

export function pathInInfo(info: string): string | undefined {
  const words = info
    .slice(0, MAX_LABEL_LENGTH)
    .replace(/^\w{2,}:/, "")
    .split(/[\s="'{},]+/);
  return words.find(looksLikePath);
}

/** A path in a sentence. */
export interface PathMention {
  readonly path: string;
  /** The sentence sends the code there, rather than only naming the file. */
  readonly isDestination: boolean;
  readonly endsSentence: boolean;
}

const DESTINATION =
  /\b(?:in|into|to|inside|within|for|of|at|as|file|module|called|named|creat\w+|updat\w+|edit\w*|modif\w+|chang\w+|fix\w*|new|correct\w+|revised|here is|here's|open|replace)(?: (?:the|your|a|file|new|existing))*:? $/i;
const BYSTANDER =
  /\b(?:use[sd]?|using|usage|calls?|called (?:from|by|in)|import(?:s|ed)?|like|similar|follow(?:s|ing)? (?:the )?(?:\w+ )?(?:in|of|from)|conventions?|style|see|as in|per|according|needed|(?:crash|error|failure|exception) (?:in|from)|not|without|no changes?)\b/i;
const LEFT_ALONE =
  /^\W*(?:(?:file )?(?:stays|remains|is|needs|requires) (?:unchanged|untouched|the same|as|no )|(?:does not|doesn't) )/i;

export function mentionedPaths(line: string): PathMention[] {
  const plain = line.slice(-4 * MAX_LABEL_LENGTH).replace(/[`*"]|(?<!\w)'|'(?!\w)/g, "");
  return [...plain.matchAll(/\S+/g)].flatMap(({ 0: word, index }) => {
    const path = word.replace(/^\(|(?:'s|:\d+)?[.,:;!?)]{0,4}$/g, "");
    if (!looksLikePath(path) || /^(?:node|next|vue|react|express)\.js$/i.test(path)) return [];
    const clause =
      plain
        .slice(0, index)
        .split(/[,;.:] |\b(?:and|then|but)\b/)
        .at(-1) ?? "";
    const after = plain.slice(index + word.length);
    const endsSentence = /^(?: file)?(?: \([^()]*\))?[ :.]*$/.test(after);
    const isBystander = BYSTANDER.test(clause) || LEFT_ALONE.test(after);
    return {
      path,
      endsSentence,
      isDestination: !isBystander && (endsSentence || index === 0 || DESTINATION.test(clause)),
    };
  });
}

export type Role = "edit" | "before" | "example";

const NEW_CODE =
  /\b(?:after|fix(?:ed)?|correct(?:ed)?|updated?|new|revised|modified|improved|changed?|replace|add(?:ed)?|becomes|should be|implementation)\b/gi;
const OLD_CODE =
  /\b(?:before|original(?:ly)?|current(?:ly)?|old|buggy|broken|existing|previous(?:ly)?|was|instead of|for reference)\b/gi;
const REJECTED_CODE =
  /\breplaces(?: this| the following)?(?::\W*)?$|\b(?:(?:common|typical|frequent) (?:mistake|error|bug|pitfall)s?(?: (?:is|would be)(?: to \w+| \w+ing)?(?: this)?)?|what not to do)\W*$|^\W*(?:(?:the )?(?:wrong|incorrect|bad)(?: (?:way|version|code|approach))?|(?:do not|don't|never|avoid)(?: (?:do|write|doing|writing))?(?: it like)?(?: this)?)[*_]*:\W*$/i;
const EXAMPLE =
  /\b(?:usage|examples?|outputs?|prints?|results?|alternative(?:ly)?|to (?:test|verify|use|try|check|run)|you (?:can|could|would) (?:\w+ )?(?:use|call|test|run|verify|try|write)|(?:test|try|use|run|call) (?:it|this|the (?:\w+ )?function)|quick (?:test|check)|test cases)\b/gi;

/** What the sentence above a block says that it is. Its last telling word decides. */
export function roleOf({ lead }: Block): Role {
  const sentence =
    (lead.at(-1) ?? "")
      .slice(-MAX_LABEL_LENGTH)
      .split(/(?<=[.!?]) +(?=[A-Z])/)
      .at(-1)
      ?.replace(/`[^`]*`|(?<!\S)\S+\.\w+/g, "") ?? "";
  const heading = /\w/.test(sentence)
    ? sentence
    : /^\W*\w+\W*$/.test(lead.at(-2) ?? "")
      ? (lead.at(-2) ?? "")
      : "";
  const last = (words: RegExp): number => [...heading.matchAll(words)].at(-1)?.index ?? -1;
  if (REJECTED_CODE.test(heading)) return "before";
  const isInstruction =
    /\b(?:add|replace|update|create|append|put|insert)\b/i.test(heading) &&
    !/\bexample|usage\b/i.test(heading);
  if (isInstruction) return "edit";
  if (last(EXAMPLE) >= 0 && !/^\W*(?:here(?: is|'s) the )?(?:fixed|corrected|updated)\b/i.test(heading))
    return "example";
  return last(OLD_CODE) > last(NEW_CODE) ? "before" : "edit";
}
