import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { createPart, historyPart, parseRecipe } from "../../src/strategies/recipe.ts";

const { count } = await loadTokenizer("o200k_base");
const round = (index: number, result: string) => ({
  index,
  entries: [{ kind: "tool", name: "read", call: "{}", result }],
});
const resultsOf = async (part: string, results: string[], view = {}) => {
  const history = results.map((result, index) => round(index, result));
  const kept = await historyPart(part)(
    { turn: history.length, history, cache: { expired: false }, ...view },
    { count },
  );
  return kept.map(({ entries }) => entries[0].result);
};
const lines = (many: number) => Array.from({ length: many }, (_, at) => `line ${at}`).join("\n");

test("cap keeps the head and tail of the newest result, says so, and leaves the past alone", async () => {
  const [past, newest] = await resultsOf("cap:100", [lines(500), lines(500)]);
  expect(past).toBe(lines(500));
  expect(newest).toMatch(/^line 0\n.*\d\n\[\.\.\. cut.*\]\nline \d+\n.*line 499$/s);
});

test("cap stays within its tokens, and never splits a character", async () => {
  const text = fc.string({ unit: "grapheme", maxLength: 400, size: "max" });
  const property = fc.asyncProperty(text, fc.integer({ min: 20, max: 200 }), async (result, tokens) => {
    const [cut] = await resultsOf(`cap:${tokens}`, [result]);
    return count(result) <= tokens ? cut === result : count(cut) <= tokens && cut.isWellFormed();
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([
  [{}, 5000, false],
  [{ startsTask: true }, 100, false],
  [{ startsTask: true }, 5000, true],
  [{ cache: { expired: true } }, 100, true],
])("at-rest at %j, with %i old lines, masks: %s", async (view, many, masks) => {
  expect(await resultsOf("at-rest:1", [lines(many), lines(9)], view)).toEqual([
    masks ? "[output omitted]" : lines(many),
    lines(9),
  ]);
});

test("A+B applies A, then B", async () => {
  const [old, newest] = await resultsOf("cap:50+mask:1", [lines(500), lines(500)]);
  expect([old, count(newest) <= 50]).toEqual(["[output omitted]", true]);
});

test.each([
  ["memory:2", "unused", "b\nTurn 3: c"],
  ["gated:2", "Yes.", "b\nTurn 3: c"],
  ["gated:2", "I am not sure", "b\nTurn 3: c"],
  ["gated:2", "**No**", undefined],
])("session=%s, judged %j, opens with %j", async (part, judgement, opening) => {
  const ask = async (_, purpose) => (purpose === "gate" ? judgement : "c");
  const view = { task: "Go on.", previous: round(2, "output"), records: ["a", "b"] };
  expect(await createPart("session", part)(view, { ask })).toEqual({ records: ["b", "Turn 3: c"], opening });
});

test("omitted axes follow the agent, which --agent sets only where none is named", () => {
  expect(parseRecipe("history=mask:2", { agent: "tools" })).toEqual({
    ...parseRecipe("native"),
    history: "mask:2",
  });
  expect(parseRecipe("agent=one-shot", { agent: "tools" })).toEqual(parseRecipe("naive"));
  expect(parseRecipe("bounded", { agent: "codex" })).toMatchObject({
    agent: "codex",
    select: "brief",
    session: "memory:4",
  });
});
