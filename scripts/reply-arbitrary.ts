import fc from "fast-check";
import { type Pattern, READERS, type ReaderName } from "./reply-patterns.ts";

const MARKS = [
  ..." \n\t`~*_#-+=<>()[]{}\"'\\/.,:;!?@$|&a7Aé",
  "\n",
  " ",
  "  ",
  "```",
  '"""',
  "...",
  "//",
  "/*",
];
const PROSE = [
  "ANSWER:",
  "answer ",
  "is ",
  "not ",
  "or ",
  "one ",
  "hundred ",
  "1,",
  "LIMIT_MS",
  "\\boxed{",
  ">>> ",
  "> ",
];
const TAGS = [
  "<think>",
  "</think>",
  "<|channel|>final",
  "<tool_call>",
  '{"name":"a"}',
  '{"',
  '<file path="a.py">',
];
const EDITS = [
  "a.py\n",
  "<<<<<<< SEARCH\n",
  "=======\n",
  ">>>>>>> REPLACE\n",
  "@@ -1 +1 @@\n",
  "+x\n",
  "```python\n",
  "```\n",
];
const CODE = [
  "x = 1\n",
  "x",
  "def f():\n ",
  "class A",
  "import a\n",
  "one();\n",
  "function f() {",
  "fn f() {",
  "if x:",
  "# c\n",
  "// ...\n",
  "def one():\n return 1\n",
  "export ",
  "@a\n",
];
const BEFORE = [
  "",
  "ANSWER: ",
  "```\n",
  "FENCE",
  "FENCE",
  "FENCE",
  "FENCEdef one():\n    ",
  "FENCEclass A {\n",
  "FENCEx = ",
  "```diff\n",
  "<<<<<<< SEARCH\n",
];
const AFTER = ["", "7", "\n```", "\n```", "x\n```", "\n}\n```", "\n=======\nx\n>>>>>>> REPLACE"];

const piece = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...MARKS) },
  { weight: 2, arbitrary: fc.constantFrom(...PROSE, ...TAGS, ...EDITS, ...CODE) },
);

/** Long runs and deep nesting of what the readers give meaning to. */
export const patterns: fc.Arbitrary<Pattern> = fc
  .record(
    {
      reader: fc.constantFrom(...(Object.keys(READERS) as ReaderName[])),
      before: fc.constantFrom(...BEFORE),
      unit: fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("")),
      closer: fc.constantFrom("", "", "", "", ")", "]\n", "}\n"),
      after: fc.constantFrom(...AFTER),
      endsLine: fc.boolean(),
    },
    { noNullPrototype: true },
  )
  .map(({ endsLine, ...pattern }) => ({
    ...pattern,
    before: pattern.before.replace("FENCE", `\`\`\`${pattern.reader}\n`),
    unit: pattern.unit + (endsLine ? "\n" : ""),
  }));
