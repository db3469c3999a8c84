import { type Language, languageOf } from "../../../repo/syntax.ts";

const EXTENSION_BY_TAG: ReadonlyMap<string, string> = new Map(
  Object.entries({
    python: "py",
    python3: "py",
    py3: "py",
    typescript: "ts",
    javascript: "js",
    node: "js",
    golang: "go",
    rust: "rs",
    markdown: "md",
    yml: "yaml",
    bash: "sh",
    shell: "sh",
    zsh: "sh",
  }),
);
const NOT_A_FILE = /^(?:sh|console|terminal|output|shell-session|powershell|cmd|bat|pycon|log|stdout)$/;

/** The file extension that a block's tag stands for, or "" if it says nothing. */
export function extensionOfTag(info: string): string {
  const tag = /^[\w+#-]+(?=$|[\s:{,])/.exec(info.toLowerCase())?.[0] ?? "";
  return /^(?:text|txt|plaintext|plain|code)$/.test(tag) ? "" : (EXTENSION_BY_TAG.get(tag) ?? tag);
}

function family(language: Language | undefined): string | undefined {
  return language === "tsx" || language === "javascript" ? "typescript" : language;
}

export function tagSuits(info: string, path: string): boolean {
  const tag = extensionOfTag(info);
  const extension = extensionOfTag(path.slice(path.lastIndexOf(".") + 1));
  if (tag === "" || tag === extension) return true;
  const [tagged, actual] = [languageOf(`.${tag}`), languageOf(path)];
  if (tagged || actual) return family(tagged) === family(actual);
  return !NOT_A_FILE.test(tag) && !/^(?:md|json|yaml|toml)$/.test(extension);
}

/** `NAME = value` lines look like a settings file, and get tagged as one even where `source` is code that sets them. */
export function isSettingsOf(info: string, lines: readonly string[], source: string): boolean {
  if (!/^(?:ini|toml|env|dotenv|properties|cfg|conf|config)$/.test(extensionOfTag(info))) return false;
  const assigned = new Set(source.match(/^\w+(?= *[:=])/gm));
  const settings = lines.filter((line) => !/^\s*(?:#|$)/.test(line));
  return settings.length > 0 && settings.every((line) => assigned.has(/^\w+(?= *=)/.exec(line)?.[0] ?? ""));
}
