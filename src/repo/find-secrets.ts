import { posix } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { parse as parseToml } from "smol-toml";
import { parseJson } from "../core/parse-json.ts";
import { isAgentFile } from "./agent-files.ts";

/** What secretlint's rules ask of their host. Its own host is asynchronous, and keeps a profile of every call. */
interface Rule {
  readonly meta: { readonly id: string };
  create(context: object, options: object): { file(source: object): unknown };
}

type Details = Readonly<Record<string, unknown>>;

let reported: string[] = [];
const host = {
  createTranslator: () => (_: string, details: Details) => details,
  // Some rules give a range that is off, but each quotes what it found first.
  report: ({ message }: { message: Details }) => reported.push(String(Object.values(message)[0])),
};
/** A `secretlint-disable` comment quiets a linter, and is no leave to send the value. */
const SCANNERS = (rules as readonly Rule[])
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => rule.create(host, {}));

function scan(content: string, filePath: string): string[] {
  reported = [];
  if (content) for (const scanner of SCANNERS) scanner.file({ content, filePath, ext: "" });
  return reported.filter(Boolean);
}

const MIN_KEY_LENGTH = 20;
const IN_KEY = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w+/=-]/.test(String.fromCharCode(code))),
);

/** Where there is an address with a login, or an unbroken run as long as a key. Most characters are never looked at. */
function suspectPlaces(text: string): number[] {
  const places = text.includes("@")
    ? [...text.matchAll(/:\/\/[^\s@]{1,512}@/g)].map(({ index }) => index)
    : [];
  for (let start = 0; start + MIN_KEY_LENGTH <= text.length; ) {
    let at = start + MIN_KEY_LENGTH - 1;
    while (at >= start && IN_KEY[text.charCodeAt(at)]) at--;
    if (at < start) places.push(start);
    start = (at < start ? text.indexOf("\n", start) : at) + 1 || text.length;
  }
  return places.sort((a, b) => a - b);
}

/** The rules take seconds on a large repo, so they get only the lines that could hold a secret. */
function suspectLines(text: string): string {
  if (text.includes("PRIVATE KEY")) return text;
  let [lines, end] = ["", 0];
  for (const at of suspectPlaces(text)) {
    if (at < end) continue;
    const lineStart = text.lastIndexOf("\n", at) + 1;
    // A value that opens its line may be named on the line above.
    const start = /\w/.test(text.slice(lineStart, at))
      ? lineStart
      : text.lastIndexOf("\n", lineStart - 2) + 1;
    const lineEnd = text.indexOf("\n", at) + 1 || text.length;
    lines += text.slice(Math.max(start, end), lineEnd);
    end = lineEnd;
  }
  return lines;
}

const isPrivateKey = (found: string): boolean => found.startsWith("-----BEGIN");

/** The whole private keys in a text, each from its first marker to its last. */
export const privateKeysIn = (text: string): string[] => scan(text, "").filter(isPrivateKey);

/** What is secret about a find. A key goes line by line, since tools show lines; of an address, only the password. */
function valuesOf(found: string): string[] {
  if (isPrivateKey(found)) return found.split(/\s|\\n|-----/).filter((part) => part.length >= 8);
  return [/^[\w+:]+:\/\/[^:/]*:([^@]+)@/.exec(found)?.[1] ?? found];
}

const HANDED_TO_SERVER = /^(env|environment|(http_)?headers)$/;
const NAMES_LOGIN = /key|token|secret|pass|auth|credential/i;

/** An agent's settings say which values are logins, whoever issued them. `$NAME` and `{env:NAME}` only point to one. */
function loginsIn(settings: unknown, isHandedOver = false): string[] {
  if (typeof settings !== "object" || settings === null) return [];
  return Object.entries(settings).flatMap(([name, value]) => {
    if (typeof value !== "string") return loginsIn(value, HANDED_TO_SERVER.test(name));
    const login = value.replace(/^(Bearer|Basic|Token) /i, "");
    return isHandedOver && NAMES_LOGIN.test(name) && /^(?![$./~])(?=.*\d)[^\s{<]{8,}$/.test(login)
      ? login
      : [];
  });
}

function agentSettings(path: string, text: string): unknown {
  if (!/\.(json|toml)$/.test(path) || !(isAgentFile(path) || /mcp/i.test(posix.basename(path))))
    return undefined;
  try {
    return path.endsWith(".toml") ? parseToml(text) : parseJson(text);
  } catch {
    return undefined;
  }
}

/** The secret values in a text, as secretlint's recommended rules find them. */
export function findSecrets(text: string, path = ""): string[] {
  return [...scan(suspectLines(text), path).flatMap(valuesOf), ...loginsIn(agentSettings(path, text))];
}
