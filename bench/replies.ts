import { type Pattern, READERS, readingMs } from "../scripts/reply-patterns.ts";
import { type Comparison, formatMs, type Suite } from "./measure.ts";

const LIMIT_MS = 2000;
/** Inner limits refuse the longest replies at once, so shorter ones can take longer. */
const LENGTHS = [5000, 30_000, 100_000, 500_000];

const block = (reader: Pattern["reader"], unit: string, opening = "", closer = ""): Pattern => ({
  reader,
  before: `\`\`\`${reader}\n${opening}`,
  unit,
  closer,
  after: "\n```",
});

/** What models have looped on, then what `npm run fuzz` has found. */
const PATTERNS: readonly Pattern[] = [
  { reader: "number", unit: "`", after: " 7 `" },
  { reader: "number", before: "ANSWER:\n```\n", unit: "\n", after: "7\n```" },
  { reader: "number", unit: "word " },
  block("python", "x = 1\n"),
  block("ts", " \n", "one();\n"),
  block("ts", "[]\n"),
  block("go", "@@ -1 +1 @@\n\n", "x = "),
  block("rust", 'a.py\n"', "class A {\n", "}\n"),
  block("rust", ",\n", "x = "),
  block("ts", "one();\n,`"),
  block("java", "x = 1\n?|\n", "", "]\n"),
  block("java", "export x = 1\nclass A", "x = "),
  block("ts", "/*\n"),
  block("python", " # c\n", "def one():\n x\n"),
  block("python", "import a\n"),
  block("python", "    def m(self):\n        return 2\n", "class A:\n"),
  block("python", "x = 1\n```\n```python\n"),
  block("c", `${"a".repeat(299)}\n`),
  { reader: "python", before: "<<<<<<< SEARCH\nx = 0\n=======\n", unit: "x = 1\n", after: ">>>>>>> REPLACE" },
  { reader: "python", before: "<<<<<<< SEARCH\nx = 0\n=======\n", unit: "(,\n", after: ">>>>>>> REPLACE" },
  { reader: "md", before: "<<<<<<< SEARCH\n", unit: "=======\n", after: ">>>>>>> REPLACE" },
  { reader: "number", unit: "[", closer: "]" },
  { reader: "string", unit: "is a " },
  { reader: "calls", unit: '{"name":"a"}' },
];

async function slowest(pattern: Pattern): Promise<Comparison> {
  const { maxLength } = READERS[pattern.reader];
  let [worstMs, worstLength] = [0, 0];
  for (const length of new Set(LENGTHS.map((each) => Math.min(each, maxLength)))) {
    const ms = await readingMs(pattern, length);
    if (ms >= worstMs) [worstMs, worstLength] = [ms, length];
  }
  return {
    name: `Reading ${JSON.stringify(pattern.unit.slice(0, 16))} repeated, as ${pattern.reader}`,
    ours: `${formatMs(worstMs)} of CPU`,
    peer: "none",
    result: `slowest at ${worstLength.toLocaleString("en-US")} characters`,
    target: "under 2 s",
    met: worstMs < LIMIT_MS,
  };
}

export const suite: Suite = async () => {
  const comparisons: Comparison[] = [];
  for (const pattern of PATTERNS) comparisons.push(await slowest(pattern));
  return comparisons;
};
