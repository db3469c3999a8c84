const MASK = "***";

/** An argument up to its end, whose quotes JSON may have escaped. */
const VALUE = String.raw`(?:\\*"[^"]*"?|'[^']*'?|[^\s"'&;,]+)`;
const SECRET_NAME =
  "(?:key|token|secret|passw(?:or)?d|passphrase|pass|pwd|credentials?|auth|signature|sig|pat)(?:[_-]?(?:id|base))?";

/** Each keeps its first group, and masks the rest of its match. */
const SECRETS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----).*/gs,
  /(:\/\/[^\s/:@]*:)[^\s"']+(?=@)/g,
  /(:\/\/)[\w-]{16,}(?=[:@][^\s/]*@|@)/g,
  /((?:authorization|cookie)\\*["']?\s*[:=]\s*\\*["']?)[^"'\n]+/gi,
  /(\bbearer\s+)[^\s"']+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\\*["']?\s*[:=]\s*)${VALUE}`, "gi"),
  new RegExp(String.raw`((?:--[\w-]*|\s\w+_)${SECRET_NAME}\s+)${VALUE}`, "gi"),
  new RegExp(String.raw`(\s(?:-u|--user)[ =]?\\*["']?[^\s:]+:)${VALUE}`, "g"),
  new RegExp(
    String.raw`(\b(?:mysql\w*|mariadb|sshpass|login)\b[^|;&]*?\s-p ?|redis-cli\b[^|;&]*?\s-a )${VALUE}`,
    "g",
  ),
  /\b((?:[srp]k|gsk|gh[pousr]|github_pat|glpat|xox[a-z]|xai|hf|npm|pypi)[-_]|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g,
  // Any other long run of letters and digits.
  /()\b(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{32,}/g,
];

/** Masks what looks like a key or a password. It goes by names and shapes, so it can miss one. */
export const maskSecrets = (text: string): string =>
  SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), text);
