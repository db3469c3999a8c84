import { escapeRegExp } from "../core/text.ts";

const HIDDEN = "[hidden]";

/** A shorter secret, such as the user name "me", may also be part of an ordinary word. */
const DISTINCT_LENGTH = 8;

/** Hides secrets, URL credentials and account ids in a server's error text. */
export function scrub(text: string, secrets: readonly string[]): string {
  return hideSecrets(text, secrets)
    .replace(/:\/\/[^\s/@]{1,200}@/g, "://")
    .replace(/\borg[_-][\w-]{3,}/g, HIDDEN)
    .replace(/\b(project_number:|projects\/)[\w-]+/g, `$1${HIDDEN}`);
}

/** Leaves placeholder keys such as "test" or "lm-studio" alone, since hiding them would change an answer. */
export function scrubReply(text: string, secrets: readonly string[]): string {
  return hideSecrets(
    text,
    secrets.filter((secret) => secret.length >= 12),
  );
}

function hideSecrets(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const patterns = secrets
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .map((form) => {
      const literal = escapeRegExp(form);
      return form.length >= DISTINCT_LENGTH ? literal : `(?<![A-Za-z\\d])${literal}(?![A-Za-z\\d])`;
    });
  return text.replace(new RegExp(patterns.join("|"), "g"), HIDDEN);
}
