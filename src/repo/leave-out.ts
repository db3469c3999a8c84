import { posix } from "node:path";
import { privateKeysIn } from "./find-secrets.ts";

/** Why a path is not in the snapshot. Each reads well after a count: "3 binary". */
export type Reason =
  | "ignored"
  | "excluded"
  | "binary"
  | "lock file"
  | "secret"
  | "link outside"
  | "link loop"
  | "folder link"
  | "special file"
  | "too large"
  | "unreadable"
  | "benchmark results"
  | "scenario file";

const LOCK_FILE =
  /\.lock[b]?$|[-.]lock\.(json|ya?ml|hcl)$|^(npm-shrinkwrap\.json|go(\.work)?\.sum)$|\.lockfile$/;
const ENV_FILE =
  /^\.env|\.env$|^\.dev\.vars|^\.secrets?($|\.(?![cm]?[jt]s$|baseline$))|\.(tfvars(\.json)?|tfstate(\.backup)?)$/;
const KEY_FILE = /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)$|^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.\w{2}$)/;
const CREDENTIALS_FILE =
  /^([._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.(git-credentials|dockercfg|s3cfg|boto|my\.cnf|terraformrc|vault[-_](token|pass\w*)(\.txt)?)|credentials|(.*\.)?kubeconfig|local\.settings\.json)$/;
/** Data under a name that says what it is, such as `secrets.prod.yaml`. Code of that name is ordinary source. */
const NAMED_SECRET =
  /^((.*[._-])?(secrets|credentials)([._-](dev|prod|stag|local|live)[a-z]*)?|secret|client[_-]secret[\w-]*)(\.[\w-]+)*\.(json|ya?ml|toml|ini|cfg|conf|properties|txt)$/;
const DESCRIBES_SECRET = /\.(example|sample|template|schema|dist)\./;
const BINARY_FILE =
  /\.(png|jpe?g|gif|webp|ico|bmp|tiff?|pdf|zip|gz|tgz|bz2|xz|zst|7z|tar|jar|whl|class|py[cod]|mo|so|o|a|dll|dylib|exe|wasm|woff2?|ttf|otf|eot|mp[34]|mov|wav|ogg|sqlite3?|np[yz]|parquet)$/;

const IN_SECRET_FOLDER =
  /(^|\/)(\.(aws|ssh|gnupg)\/|\.kube\/config$|\.docker\/config\.json$)|^((config|docker|deploy)\/)?\.?secrets\/[\w-]+(\.(txt|json|ya?ml))?$/;

/** By a file's name, and by its folder where that is given. */
export function reasonByName(path: string): Reason | undefined {
  const name = posix.basename(path).toLowerCase();
  if (IN_SECRET_FOLDER.test(path)) return "secret";
  if (ENV_FILE.test(name) || KEY_FILE.test(name) || CREDENTIALS_FILE.test(name)) return "secret";
  if (NAMED_SECRET.test(name) && !DESCRIBES_SECRET.test(name)) return "secret";
  if (LOCK_FILE.test(name)) return "lock file";
  if (name === "journal.jsonl") return "benchmark results";
  return BINARY_FILE.test(name) ? "binary" : undefined;
}

/** The marker followed by key data or a header, so that code that only mentions the marker stays in. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,80}(?:[A-Za-z0-9+/=]{16}|[\w-]{1,20}: )|^PuTTY-User-Key-File-\d/;

/** How this tool's outputs begin, under whatever name they were saved. They quote checks and references. */
const OWN_OUTPUT = [
  /^\{"type":"run","version":\d/,
  /^\{\s*"schemaVersion": ?\d+,\s*"(run|screened|verdict|prices)":/,
  /^\{\s*"(note": ?"Dry run:|scenario": ?".*",\s*"valid":)/,
  /^(variant,input_tokens|trial,variant,step),/,
  /<meta name="generator" content="token-bench">/,
  /^.*: (means of )?[\d,]+ trials?\n\n(Projected at |\S+: )|^===== .*: \d+ input tokens|^Offline screen \(no model/m,
  /^.+ (offline \(no model is measured\)|on [\w-]+, \S+): (means of )?[\d,]+ trials?$|^Screened \d+ strategies offline/m,
];
const OPENING_LENGTH = 400;

const holdsKey = (text: string): boolean =>
  PRIVATE_KEY.test(text) || /^-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY/m.test(text);

/** A key amid other text is masked. This is a file that is little else, or has one in a form that cannot be masked. */
function isKeyFile(path: string, text: string): boolean {
  if (!holdsKey(text)) return false;
  const rest = privateKeysIn(text).reduce((left, key) => left.replace(key, ""), text);
  return holdsKey(rest) || rest.trim() === "" || (path.endsWith(".json") && text.includes('"private_key"'));
}

export function reasonByContent(path: string, text: string, isLetIn = false): Reason | undefined {
  if (!isLetIn && isKeyFile(path, text)) return "secret";
  if (OWN_OUTPUT.some((opening) => opening.test(text.slice(0, OPENING_LENGTH)))) return "benchmark results";
  return isScenario(path, text) ? "scenario file" : undefined;
}

/** A scenario holds reference answers, which no strategy may see. It is told by its top-level keys. */
function isScenario(path: string, text: string): boolean {
  if (!/\.(ya?ml|json)$/i.test(path)) return false;
  const firstLine = /^( *)([^\s#%-])/m.exec(text);
  // Flow style, as JSON is, has no indentation to go by, so a step's `check` must be there too.
  if (firstLine?.[2] === "{")
    return ["repo", "steps", "check"].every((key) => new RegExp(`\\b${key}["']? ?:`).test(text));
  const indent = firstLine?.[1]?.length ?? 0;
  return ["repo", "steps"].every((key) => new RegExp(`^ {${indent}}["']?${key}["']? *:`, "m").test(text));
}
