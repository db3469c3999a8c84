/** Case, and the choice of dot or dash in a version, carry no meaning. */
export const normalName = (name: string): string => name.trim().toLowerCase().replaceAll(".", "-");

export const SNAPSHOT_SUFFIX = /[-@](latest|20\d\d-?[01]\d-?[0-3]\d)$/;

/** A size tag, as in `deepseek-r1:8b`, or a local server's name: the model has no hosted price. */
export const isLocal = (name: string): boolean =>
  /:(e?\d+(\.\d+|x\d+)?[bm]\b|latest$)|\.gguf$|(^|\/)(ollama|lm[-_]?studio|llama\.?cpp|local|(hosted_)?vllm|mlx)[\w-]*\//i.test(
    name,
  );

export const isFree = (name: string): boolean => /[-:]free$/i.test(name);

/** Without what gateways and clouds put around a maker's name: `cx/gpt-5.5`, `us.anthropic.claude-opus-5-v1:0`. */
export const bareName = (name: string): string =>
  name
    .slice(name.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/^([a-z-]+\.)?(anthropic|openai)\.|-v\d(:\d)?$|:[a-z]+$|@default$/g, "");

/** `claude-opus-5-6` is version 5.6 of the family `claude-opus-#`. Open weights have a size, and no family. */
export function familyOf(name: string): { family: string; version: number } | undefined {
  const plain = normalName(name)
    .replace(SNAPSHOT_SUFFIX, "")
    .replace(/-preview(-[\d-]+)?$/, "");
  const [, head, major, minor = 0, rest = ""] =
    /^([a-z][a-z-]*?-[vkm]?)(\d\d?)(?:-(\d\d?))?(-[a-z][\w-]*)?$/.exec(plain) ?? [];
  if (!head || /\db\b/.test(rest)) return undefined;
  return { family: `${head}#${rest}`, version: Number(major) + Number(minor) / 100 };
}

/** The model behind a name under which Codex logs work of its own, as ccusage and codeburn report it. */
export function modelBehind(name: string, at = new Date()): string {
  if (name === "gpt-reserve") return "gpt-5.6-luna";
  if (name === "codex-auto-review") return at < new Date("2026-07-30") ? "gpt-5.4" : "gpt-5.6-luna";
  return name;
}

/** Clients add a window size, as in "claude-opus-4-6[1m]", which is no part of the name that an API takes. */
export const apiName = (model: string): string => model.replace(/\[\w+\]$/, "");
