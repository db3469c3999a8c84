import fc from "fast-check";
import { expect, test } from "vitest";
import { inputTokensOf } from "../../src/conversation/chat-tokens.ts";
import { itemise } from "../../src/conversation/itemise.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";

const tokenizer = await loadTokenizer("o200k_base");
const RULES = "# Rules\n\n## docs\nKeep every function short, and name it well.\nmcp__quoted__tool\n";
const tool = (name: string, description = "Does a thing.") => ({ name, description, parameters: {} });

function tokensIn(content: string, tools = [], surroundings = {}) {
  const parts = itemise({ messages: [{ role: "user", content }], tools }, tokenizer, {
    folder: "/w",
    ...surroundings,
  });
  return Object.fromEntries(
    parts.filter(({ kind }) => kind !== "other").map(({ kind, name, tokens }) => [`${kind} ${name}`, tokens]),
  );
}

test.each([
  [
    `<system-reminder>\nContents of /w/a (b)/R.md (checked in):\n\n${RULES}\n</system-reminder>`,
    "a (b)/R.md",
  ],
  [`# AGENTS.md instructions for /w\n\n<INSTRUCTIONS>\n${RULES}</INSTRUCTIONS>`, "AGENTS.md"],
  [`<project_instructions path="/w/R.md">\n${RULES}</project_instructions>`, "R.md"],
])("an instruction file is known by its marks in %j", (content, name) => {
  expect(tokensIn(content)).toEqual({ [`instructions ${name}`]: tokenizer.count(RULES) });
});

test("each of several files is a part, and so is one of the repo's that nothing marks", () => {
  const marked = `Contents of /w/A.md (x):\n\none two\n\nContents of /home/B.md (y):\n\nthree\n</system-reminder>`;
  const files = [
    { path: "RULES.txt", text: RULES },
    { path: "short.txt", text: "Obey" },
  ];
  expect(tokensIn(`${marked}\nObey: ${RULES}`, [], { files })).toEqual({
    "instructions A.md": 2,
    "instructions /home/B.md": 1,
    "instructions RULES.txt": tokenizer.count(RULES.trim()),
  });
});

test("a server's tools, deferred names and instructions are one part, apart from the skills after them", () => {
  const [names, said] = [
    "mcp__my-db__drop\nmcp__my-db__list\n",
    "## my-db\nAsk first.\n## Limits\nTen rows.\n\n",
  ];
  const skills = "The following skills are available:\n\n- ship: Ships.\nAlso on Fridays.\n- undo: Undoes.";
  const tools = [tool("mcp__my_db__query"), tool("Read")];
  const content = `WebFetch\n${names}\n# MCP Server Instructions\n\n${said}${skills}\n\nToday's date is Monday.`;
  const parts = tokensIn(content, tools, { servers: ["my-db"] });
  expect(Object.keys(parts).sort()).toEqual(["mcp my-db", "skills skills", "tool Read"]);
  expect(parts["skills skills"]).toBe(tokenizer.count(skills));
  expect(
    Math.abs(parts["mcp my-db"] - tokenizer.count(JSON.stringify(tools[0]) + names + said)),
  ).toBeLessThan(4);
});

test("the parts add up to the request's count", () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom(RULES, "\n", "<skills>x</skills>", "Contents of a (b):\n\n"),
  );
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const message = fc.record({ role: fc.constantFrom("system", "user"), content: text });
  fc.assert(
    fc.property(fc.array(message), text, (messages, description) => {
      const tools = [tool("exec", description)];
      const total = itemise({ messages, tools }, tokenizer).reduce((all, { tokens }) => all + tokens, 0);
      expect(total).toBe(inputTokensOf({ kept: 0, added: messages, tools }, tokenizer));
    }),
    { seed: 1, numRuns: 50 },
  );
});
