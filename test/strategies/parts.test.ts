import { describe, expect, test } from "vitest";
import { SYSTEM_PROMPT } from "../../src/agents/one-shot/one-shot.ts";
import type { Turn } from "../../src/conversation/transcript.ts";
import { toMessages } from "../../src/conversation/turns.ts";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { repoOf } from "../../src/repo/snapshot.ts";
import { fixedPrefix, openingOf } from "../../src/strategies/layout.ts";
import {
  formatRecipe,
  historyPart,
  parseRecipe,
  selectPart,
  strategyOf,
} from "../../src/strategies/recipe.ts";

const cache = { readFactor: 0.1, writeFactor: 1.25, minPrefixTokens: 0, expired: false };
const count = (text: string) => text.split(/\s+/).length;
const file = (path: string, text: string) => ({ path, text, scope: "whole" as const });
const turn = (index: number): Turn => ({
  index,
  entries: [
    { kind: "file", ...file("a.py", `x = ${index}\n`) },
    { kind: "task", text: `task ${index}` },
    { kind: "tool", name: "sh", call: "ls", result: "a long listing of many files" },
    { kind: "reply", text: `reply ${index}` },
  ],
});

/** The history that each of the requests after the first would carry. */
async function fold(part: string, turns: number, answer = "condensed") {
  const asked: string[] = [];
  const ask = async (messages) => asked.push(messages[0].content) && answer;
  const history = historyPart(part);
  const sent: (readonly Turn[])[] = [];
  for (let index = 0; index < turns; index++) {
    sent.push(
      await history(
        { turn: index + 1, history: [...(sent.at(-1) ?? []), turn(index)], cache },
        { ask, count },
      ),
    );
  }
  return { sent, asked };
}

describe("history parts", () => {
  test.each([
    ["full", [0, 1, 2, 3]],
    ["none", []],
    ["window:2", [2, 3]],
  ])("%s keeps turns %j of four", async (part, kept) => {
    expect((await fold(part, 4)).sent.at(-1)).toEqual(kept.map(turn));
  });

  test("mask blanks files and tool output in batches, and keeps tasks, calls and replies", async () => {
    const { sent } = await fold("mask:2", 6);
    const masked = sent.map((history) => history.filter(({ entries }) => entries[0].kind !== "file").length);
    expect(masked).toEqual([0, 0, 0, 2, 2, 4]);
    expect(sent[3][0].entries).toEqual([
      { kind: "note", text: "[files omitted]" },
      { kind: "task", text: "task 0" },
      { kind: "tool", name: "sh", call: "ls", result: "[output omitted]" },
      { kind: "reply", text: "reply 0" },
    ]);
  });

  test("summary folds only past its threshold, and carries the earlier summary into the next", async () => {
    const { sent, asked } = await fold("summary:20", 4);
    expect(sent.map((history) => history.length)).toEqual([1, 1, 2, 1]);
    expect(asked).toHaveLength(2);
    expect(asked[1]).toContain("Summary of the earlier turns: condensed");
  });

  test("an empty summary does not erase the history", async () => {
    expect((await fold("summary:0", 2, " ")).sent.at(-1)).toEqual([turn(0), turn(1)]);
  });

  test("memory asks once for each turn and keeps the last records", async () => {
    const { sent, asked } = await fold("memory:2", 3, "did\nit");
    expect(asked).toHaveLength(3);
    expect(sent[2].flatMap(({ entries }) => entries)).toEqual(
      [2, 3].map((n) => ({ kind: "note", text: `Turn ${n}: did it` })),
    );
  });
});

describe("select parts", () => {
  const texts = {
    "a.py": "x = 1\n",
    "lib/net.py": "def fetch(url):\n    return url\n",
    "lib/io.py": "def load(path):\n    return path\n",
  };
  const repo = repoOf(Object.entries(texts).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));
  const select = (part: string, task: string, history: Turn[] = [], answer = "") =>
    selectPart(part)({ task, repo, history, conventionsPath: undefined }, { count, ask: async () => answer });
  const pathsOf = ({ excerpts }) => excerpts.map(({ path }) => path);

  test("changed sends a file again when it differs from the newest copy in the history", async () => {
    expect(pathsOf(await select("changed", "", [turn(1)]))).toEqual(["lib/io.py", "lib/net.py"]);
    expect(pathsOf(await select("changed", "", [turn(1), turn(2)]))).toContain("a.py");
  });

  test("map adds the other files' signatures to what search finds", async () => {
    const { excerpts } = await select("map:500", "Fix fetch.");
    expect(excerpts[0].path).toBe("lib/net.py");
    expect(excerpts.find(({ path }) => path === "lib/io.py")).toMatchObject({ scope: "outline" });
  });

  test("model sends the files that the helper names, and ignores made-up ones", async () => {
    const selection = await select("model", "Fix it.", [], "**TASK:** Fix load.\nFILES: `io.py`, ghost.py");
    expect([pathsOf(selection), selection.restatedTask]).toEqual([["lib/io.py"], "Fix load."]);
  });

  test("model falls back to search when the helper names nothing", async () => {
    expect(pathsOf(await select("model", "Fix fetch.", [], "no idea"))).toEqual(["lib/net.py"]);
  });
});

describe("layouts", () => {
  const style = file("STYLE.md", "Be tidy.\n");
  const request = (layout, excerpts, history: Turn[] = []) => {
    const entries = openingOf(layout, {
      task: "Do it.",
      selection: { excerpts },
      history,
      conventions: { original: style, current: style },
    });
    const turns = [...history, { index: history.length, entries }];
    return { entries, messages: [...fixedPrefix(layout, SYSTEM_PROMPT, style), ...toMessages(turns)] };
  };

  test.each(["plain", "stable"])("%s gives the same system prompt, and the conventions once", (layout) => {
    for (const excerpts of [[], [style, file("a.py", "")]]) {
      const { messages } = request(layout, excerpts);
      expect(messages[0].content).toBe(SYSTEM_PROMPT);
      expect(JSON.stringify(messages).split("Be tidy.")).toHaveLength(2);
    }
  });

  test("stable keeps its prefix whatever follows, and roles alternate after a summary", () => {
    const summary: Turn = { index: 0, entries: [{ kind: "note", text: "Earlier." }] };
    const { messages } = request("stable", [file("a.py", "x\n")], [summary]);
    expect(messages.slice(0, 3)).toEqual(request("stable", []).messages.slice(0, 3));
    expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
  });
});

describe("recipes", () => {
  test("an omitted axis takes naive's part", () => {
    expect(formatRecipe(parseRecipe("history=none"))).toBe("select=all,history=none,layout=plain");
  });

  test("the summary threshold reaches the optimized preset, but not a recipe with its own", () => {
    expect([
      parseRecipe("optimized", { summaryThreshold: 50 }).history,
      parseRecipe("history=summary:9", { summaryThreshold: 50 }).history,
    ]).toEqual(["summary:50", "summary:9"]);
  });

  test.each([
    ["optimised", /no such preset/],
    ["select=grep", /no select part "grep"/],
    ["select=search", /search:BUDGET/],
    ["history=window:0", /whole number from 1/],
    ["history=full:3", /takes no number/],
    ["history=full,history=none", /twice/],
    ["colour=red", /"colour=red"/],
  ])("%s is refused with its cause", (text, cause) => {
    expect(() => strategyOf(text, parseRecipe(text))).toThrow(cause);
  });
});
