import { formatCount } from "../../core/format.ts";
import { type Commit, testsToRun } from "../history/commit.ts";
import { fenced, hunksOf, linesAddedBy } from "../history/reference.ts";

/** About 3,000 tokens. Every later request of a conversation carries each task, and test data can run to megabytes. */
const MAX_HUNK_CHARACTERS = 12_000;
const MAX_MESSAGE_CHARACTERS = 4000;
/** A shorter line of the fix, quoted in a message, is more likely a name than the answer. */
const MIN_LEAKED_CHARACTERS = 20;

const TRAILER =
  /^[ \t]*(?:[\w-]+-(?:by|to|id|on|with)|cc|bcc|pr-url|link|reviewers?|differential revision)[ \t]*:.*$|^\(cherry picked from .*$|^-{3,}$/gim;
const TRAILER_BLOCK = /\n\n(?:[A-Z][\w-]*: \S+[ \t]*(?:\n|$))+$/;
const EMAIL = /<?(?:mailto:)?(?<![\w.+[\]-])[\w.+[\]-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}>?/gi;
const URL = /<?\bhttps?:\/\/[^\s<>)`"']*[^\s<>)`"'.,;]>?/g;
const MERGE_SUBJECT = /^Merge (?:pull request|branch|remote-tracking branch|tag) .*/;

/** A commit's message without trailers and addresses, or lines of its fix. A URL that the tests use is their data. */
export function cleanMessage(message: string, tests: string, fixLines: readonly string[]): string {
  const withoutFix = fixLines
    .filter((line) => line.length >= MIN_LEAKED_CHARACTERS && !tests.includes(line))
    .reduce((text, line) => text.replaceAll(line, "[…]"), message.replaceAll("\r\n", "\n"));
  return withoutFix
    .slice(0, MAX_MESSAGE_CHARACTERS)
    .replace(TRAILER, "")
    .trimEnd()
    .replace(TRAILER_BLOCK, "")
    .replace(URL, (url) => (tests.includes(url) ? url : ""))
    .replace(EMAIL, "")
    .replace(/[ \t]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** A merge's own subject names only a branch, so the commits that it brings in speak for it. */
function messageOf({ git, id }: Commit): string {
  const own = git.text("log", "--max-count=1", "--format=%B", id, "--");
  if (!MERGE_SUBJECT.test(own)) return own;
  const merged = git.list("log", "-z", "--reverse", "--no-merges", "--format=%B", `${id}^..${id}`, "--");
  const parts = [own.replace(MERGE_SUBJECT, ""), ...merged].map((part) => part.trim());
  return [...new Set(parts)].filter(Boolean).join("\n\n");
}

function changesTo(path: string, { start, end, after }: Commit): string {
  if (!after.has(path)) return `${path} is deleted.`;
  const text = end.get(path)?.text;
  if (text === undefined) return `${path} changes, and is not text.`;
  const hunks = hunksOf(start.get(path)?.text ?? "", text, 3).map((lines) => `@@\n${lines.join("\n")}`);
  return [`--- ${start.has(path) ? `a/${path}` : "/dev/null"}`, `+++ b/${path}`, ...hunks].join("\n");
}

/** The changed hunks, tests before their data. The limit is shared out, so that one long file does not crowd out the rest. */
function testChanges(commit: Commit): string {
  const changed = testsToRun(commit).filter((path) => commit.tests.includes(path));
  const changes = [...new Set([...changed, ...commit.tests])].map((path) => changesTo(path, commit));
  let [room, share] = [MAX_HUNK_CHARACTERS, Number.POSITIVE_INFINITY];
  for (const [index, { length }] of changes.toSorted((a, b) => a.length - b.length).entries()) {
    share = room / (changes.length - index);
    if (length > share) break;
    room -= length;
  }
  const cut = (text: string): string => {
    const lines = text.split("\n");
    const shown = Math.max(2, text.slice(0, share).split("\n").length - 1);
    return [...lines.slice(0, shown), `[${formatCount(lines.length - shown)} more lines]`].join("\n");
  };
  return changes.map((text) => (text.length > share ? cut(text) : text)).join("\n");
}

/** What an engineer would be handed: the message and, if wanted, the tests. Empty if there is neither. */
export function taskOf(commit: Commit, showsTests: boolean): string {
  const tests = testChanges(commit);
  const message = cleanMessage(messageOf(commit), tests, linesAddedBy(commit));
  if (!showsTests) return message;
  const lead =
    "Change the code so that the tests pass with the changes below, which are applied whenever they run.";
  return [message, lead, fenced(tests, "diff")].filter(Boolean).join("\n\n");
}
