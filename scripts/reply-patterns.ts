import { applyReply } from "../src/agents/one-shot/edits/apply-reply.ts";
import { callsInText } from "../src/conversation/text-calls.ts";
import { PLAIN_TEXT } from "../src/core/file-text.ts";
import { repoOf } from "../src/repo/snapshot.ts";
import { gradeAnswer } from "../src/scenarios/answers/grade-answer.ts";

/** A reply that repeats itself: `unit` many times, then `closer` as many, between `before` and `after`. */
export interface Pattern {
  readonly reader: ReaderName;
  readonly before?: string;
  readonly unit: string;
  readonly closer?: string;
  readonly after?: string;
}

const FILES = {
  "a.py":
    "import os\n\nx = 0\n\n\nclass A:\n    def m(self):\n        return 1\n\n\ndef one():\n    return x\n",
  "a.ts": "export class A {\n  m() {\n    return 1;\n  }\n}\n\nexport function one() {\n  return 1;\n}\n",
  "a.go": "package a\n\nfunc one() int {\n\treturn 1\n}\n",
  "a.rs": "struct A;\n\nfn one() -> u8 {\n    1\n}\n",
  "A.java": "class A {\n  int one() {\n    return 1;\n  }\n}\n",
  "a.c": "int x = 0;\n\nint one() {\n  return 1;\n}\n",
  "a.md": "# A\n\nx = 0\n",
};
const REPO = repoOf(Object.entries(FILES).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));

interface Reader {
  /** The longest reply that it takes. */
  readonly maxLength: number;
  /** Throws if the reader fails in a way that it has no message for. */
  read(reply: string): unknown;
}

const editor = (path: keyof typeof FILES): Reader => ({
  maxLength: 500_000,
  async read(reply) {
    const result = await applyReply(REPO, reply, path);
    if (!result.ok && result.reason.includes("could not be read")) throw new Error(result.reason);
  },
});
const grader = (expected: unknown): Reader => ({
  maxLength: 200_000,
  read: (reply) => gradeAnswer(reply, expected, "What is `LIMIT_MS`?"),
});

export const READERS = {
  number: grader(7),
  string: grader("a b"),
  list: grader([7]),
  python: editor("a.py"),
  ts: editor("a.ts"),
  go: editor("a.go"),
  rust: editor("a.rs"),
  java: editor("A.java"),
  c: editor("a.c"),
  md: editor("a.md"),
  calls: {
    maxLength: 500_000,
    read: (reply) => callsInText(reply, [{ name: "a", description: "", parameters: {} }]),
  } as Reader,
};
export type ReaderName = keyof typeof READERS;

export function replyOf({ before = "", unit, closer = "", after = "" }: Pattern, length: number): string {
  const count = Math.floor((length - before.length - after.length) / (unit.length + closer.length));
  return before + unit.repeat(count) + closer.repeat(count) + after;
}

/** CPU time, since a stall shows in it however busy the machine is. */
export async function readingMs(
  pattern: Pattern,
  length = READERS[pattern.reader].maxLength,
): Promise<number> {
  const [reply, start] = [replyOf(pattern, length), process.cpuUsage()];
  await READERS[pattern.reader].read(reply);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}
