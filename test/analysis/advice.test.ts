import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rangeOfTotal } from "../../src/analysis/advice/saving.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { estimateTokens } from "../../src/logs/estimate-tokens.ts";
import { createLineFinder } from "../../src/logs/line-finder.ts";
import { quotedLines } from "../../src/logs/quoted-lines.ts";
import { historyPart } from "../../src/strategies/recipe.ts";
import {
  analyzeOne,
  claudeLines,
  pausedRounds,
  pluginPath,
  type Round,
  steadyRounds,
  words,
} from "./synthetic-logs.ts";

const LINE = 'const total = sum("all");';
const EDIT = ["Edit", { old_string: `  ${LINE}\n}`, new_string: "" }] as const;

/** A steady session whose first result holds the line. */
const withLine = (count: number, changes: Record<number, Partial<Round>>): Round[] =>
  steadyRounds(count).map((round, index) => ({
    ...round,
    ...(index === 0 && { result: `12\t${LINE}\n${words(1980)}` }),
    ...changes[index],
  }));

describe("blind edits", () => {
  const patch = `*** Begin Patch\n*** Add File: b\n+a line that is only added\n*** Update File: a\n@@\n-${LINE}\n+other\n*** End Patch`;

  it.each([
    EDIT[1],
    { edits: [{ oldText: LINE }] },
    { oldString: LINE },
    { command: "str_replace", old_str: LINE },
    { path: "a", old: LINE },
    patch,
    { command: ["apply_patch", patch] },
    { input: `text(await tools.apply_patch(${JSON.stringify(patch)}));` },
    `// it's a patch\nconst patch = \`${patch}\`;\nawait tools.apply_patch(patch);`,
    `await tools.apply_patch([${patch.split("\n").map((line) => `'${line}'`)}].join("\\n"))`,
    `await tools.exec_command({ cmd: ${JSON.stringify(`apply_patch <<'E'\n${patch}\nE`)} })`,
    { cmd: `git apply <<'E'\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n ${LINE}\n+more\nE` },
    { diff: `<<<<<<< SEARCH\n${LINE}\n=======\na line that replaces it\n>>>>>>> REPLACE` },
  ])("reads the quoted line of %j", (given) => {
    expect(quotedLines({ arguments: typeof given === "string" ? given : JSON.stringify(given) })).toEqual([
      LINE,
    ]);
  });

  it("takes a new file for no edit, whatever it holds", () => {
    for (const given of [
      { content: patch },
      { old_string: "" },
      { input: patch.replace(/\*\*\* Update[^*]*/, "") },
    ])
      expect(quotedLines({ arguments: JSON.stringify(given) })).toBeUndefined();
  });

  it("finds exactly the lines that a text holds", () => {
    const piece = fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength: 12, maxLength: 20 });
    const property = fc.property(fc.array(piece), fc.array(piece), (lines, more) => {
      const text = [...more, ...lines.slice(0, 2)].join("");
      const held = lines.flatMap((line, index) =>
        text.includes(line)
          ? {
              line: index,
              inHead: text.indexOf(line) + line.length,
              inTail: text.length - text.lastIndexOf(line),
            }
          : [],
      );
      expect(createLineFinder(lines)(text).sort((a, b) => a.line - b.line)).toEqual(held);
    });
    fc.assert(property, { seed: 1 });
  });

  it("counts an edit whose lines were dropped, and charges the request that fetches them", async () => {
    const { session } = await analyzeOne(claudeLines(withLine(8, { 6: { call: EDIT } })), {
      strategy: ["full", "mask:2", "mask:10"],
    });
    const [full, masked] = session.whatIf;
    expect([session.edits, ...session.whatIf.map(({ blindEdits }) => blindEdits)]).toEqual([1, 0, 1, 0]);
    expect(full.usdWithRereads).toBe(full.usd);
    // At least one more read of the prefix at 0.50, and the result written again at 6.25.
    expect(masked.usdWithRereads - masked.usd).toBeGreaterThan((10_000 * 0.5 + 1980 * 6.25) / 1e6);
  });

  it("puts no re-read back for the count, but does for the cost", async () => {
    const other = "return total * rate;";
    const rounds = withLine(8, {
      0: { result: `${LINE}\n${other}` },
      6: { call: EDIT },
      7: { call: ["Edit", { old_string: other }] },
    });
    expect((await analyzeOne(claudeLines(rounds), { strategy: ["mask:2"] })).whatIf[0]).toMatchObject({
      blindEdits: 2,
      rereads: 1,
    });
  });

  it("gives a strategy the same cost with re-reads, whether or not it keeps notes on the turns that it has seen", async () => {
    const forgetful = pluginPath(`(view, helpers) => globalThis.freshPart()(view, helpers)`);
    globalThis.freshPart = () => historyPart("cache-aware:2");
    const { whatIf } = await analyzeOne(claudeLines(withLine(60, { 39: { call: EDIT } })), {
      strategy: ["cache-aware:2", forgetful],
    });
    expect(whatIf[0].rereads).toBe(1);
    expect(whatIf[0].usdWithRereads).toBeCloseTo(whatIf[1].usdWithRereads, 3);
  });

  it("does not blame a strategy for a line that a kept call holds, or that the real request lacked", async () => {
    const written = withLine(8, { 1: { call: ["Write", { content: `a\n${LINE}` }] }, 6: { call: EDIT } });
    for (const rounds of [written, withLine(8, { 0: { result: "nothing" }, 6: { call: EDIT } })])
      expect((await analyzeOne(claudeLines(rounds), { strategy: ["mask:1"] })).whatIf[0].blindEdits).toBe(0);
  });
});

describe("advice", () => {
  it("withholds a saving that leaves edits blind, and marks a history part as one for builders", async () => {
    const adviceOn = async (editAt: number) =>
      (
        await analyzeOne(claudeLines(withLine(40, { [editAt]: { call: EDIT } })), {
          strategy: ["cache-aware:2"],
        })
      ).advice.filter(({ strategy }) => strategy);
    expect(await adviceOn(39)).toEqual([]);
    expect(await adviceOn(1)).toMatchObject([
      { setting: null, change: expect.stringContaining("build your own agent") },
    ]);
  });

  it("keeps a warm start and a real break in a what-if", async () => {
    const rounds = steadyRounds(4).map((round, index) => ({
      ...round,
      read: [8000, round.read, 0, round.read][index],
    }));
    const { session } = await analyzeOne(claudeLines(rounds), { strategy: ["cap:100000", "cap:1000"] });
    const [whole, capped] = session.whatIf;
    expect(whole.usd).toBeCloseTo(session.recordedUsd ?? 0, 9);
    // The first cut is written, written again at the break, then read; the second written and read; the third written.
    const cutTokens = (whole.inputTokens - capped.inputTokens) / 6;
    expect(whole.usd - capped.usd).toBeCloseTo((cutTokens * (4 * 6.25 + 2 * 0.5)) / 1e6, 9);
  });

  it("prices the one-hour cache from the pauses, and the five-minute cache from their absence", async () => {
    const [hour] = (await analyzeOne(claudeLines(pausedRounds(3)))).advice;
    const [all, read] = [10_001 + 12_003 + 14_005, 10_001 + 12_003];
    expect(hour.setting).toContain("ENABLE_PROMPT_CACHING_1H");
    expect(hour.usdSaved).toBeCloseTo((all * 6.25 - read * 0.5 - (all - read) * 10) / 1e6, 9);
    const [short] = (
      await analyzeOne(claudeLines(steadyRounds(3).map((round) => ({ ...round, hour: true }))))
    ).advice;
    expect(short.setting).toContain("FORCE_PROMPT_CACHING_5M");
    expect(short.usdSaved).toBeCloseTo((14_005 * 3.75) / 1e6, 9);
  });

  it("advises one size for compaction, a cap on the shell's output, and a fresh start after a pause", async () => {
    const rounds = steadyRounds(60, 5000).map((round, index) => ({
      ...round,
      call: ["Bash", index] as const,
      ...(index >= 30 && { seconds: 9000 + index }),
      ...(index === 30 && { read: 0, task: "back" }),
    }));
    const settings = (await analyzeOne(claudeLines(rounds))).advice.map(
      ({ setting }) => /[A-Z_]{9,}|\/compact/.exec(setting ?? "")?.[0],
    );
    expect(settings.sort()).toEqual([
      "/compact",
      "BASH_MAX_OUTPUT_LENGTH",
      "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    ]);
  });

  it("names the servers that were never called, and has nothing to say of a short session", async () => {
    const attachment = {
      type: "mcp_instructions_delta",
      addedNames: ["mail box", "docs"],
      addedBlocks: [words(1000), words(500)],
    };
    const rounds = withLine(2, {
      0: { before: [{ type: "attachment", attachment }], call: ["mcp__docs__search", 1] },
    });
    const { advice, fixedPrefixes } = await analyzeOne(claudeLines(rounds));
    expect(fixedPrefixes[0].unusedServers).toEqual(["mail_box"]);
    expect(advice).toMatchObject([
      { setting: expect.stringContaining("mail_box"), usdSaved: expect.closeTo((1000 * 6.75) / 1e6, 9) },
    ]);
    expect((await analyzeOne(claudeLines(steadyRounds(3)))).advice).toEqual([]);
  });

  it("warns where a rewrite would invalidate signed thinking", async () => {
    const flags = async (model: string) =>
      (
        await analyzeOne(claudeLines(steadyRounds(5).map((round) => ({ ...round, model }))), {
          strategy: ["mask:2", "cap:100"],
        })
      ).whatIf.map(({ invalidatesThinking }) => invalidatesThinking);
    for (const model of ["claude-opus-5-5", "claude-sonnet-5-6", "claude-fable-5-2", "claude-opus-6"])
      expect(await flags(model)).toEqual([true, false]);
    for (const model of ["claude-opus-4-6", "claude-opus-5-20260724", "claude-fable-5"])
      expect(await flags(model)).toEqual([false, false]);
  });

  it("gives a saving that rests on one log, or on too few, a range down to nothing", () => {
    expect(rangeOfTotal([9, 0, 0, 0, 0, 0])[0]).toBe(0);
    expect(rangeOfTotal([3, 3])).toEqual([0, 6]);
    expect(rangeOfTotal([1, 1, 1, 1, 1])).toEqual([5, 5]);
  });
});

it.each(["src/logs/measure.ts", "docs/logs.md", "package.json", "src/report/html/page.css"])(
  "estimates the tokens of %s within 20%",
  async (file) => {
    const text = readFileSync(packagePath(file), "utf8");
    expect(Math.abs(estimateTokens(text) / (await loadTokenizer("o200k_base")).count(text) - 1)).toBeLessThan(
      0.2,
    );
  },
);
