import { expect, test } from "vitest";
import { simulateHalves } from "../../bench/random-halves.ts";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { changeBlocks } from "../../src/report/analysis/change.ts";
import { group } from "../../src/report/document/document.ts";
import { printAll } from "../../src/report/document/terminal.ts";
import { folderWith } from "../support/workspace.ts";
import { at, claudeLines, codexLines, jsonl, pausedRounds, steadyRounds } from "./synthetic-logs.ts";

const DAY = 86_400;

/** Sessions of varied length on days from `firstDay`, each changed by `change`. */
const logs = (count, firstDay, change = (round, _turn) => round, length = (index) => 6 + (index % 5)) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => {
      const day = firstDay + index;
      const rounds = steadyRounds(length(index), 20, 100 + index).map((round, turn) =>
        change({ ...round, seconds: day * DAY + 10 * turn }, turn),
      );
      return [`${day}.jsonl`, jsonl(claudeLines(rounds, `s${day}-`, { cwd: "/shop" }))];
    }),
  );
const changeOf = async (before, after) =>
  (
    await analyzeLogs({
      paths: [folderWith({ ...before, ...after })],
      changedOn: at(50 * DAY),
      strategy: ["full"],
    })
  ).change[0];
const changeSentences = (change) =>
  printAll({ sections: [group({}, changeBlocks({ change: [change] }))] }, 500).split("\n");
const smaller = (round) => ({ ...round, input: round.input >> 1, read: round.read >> 1, output: 10 });

test("smaller requests are lower, and the limit that they keep to is stated first", async () => {
  const [before, after] = [logs(8, 0), logs(8, 50, smaller)];
  const change = await changeOf(before, after);
  expect(change).toMatchObject({
    client: "claude-code",
    before: { sessions: 8, tasks: 8, requests: 61 },
    usdPerRequest: { pct: expect.closeTo(-50, 0), verdict: "lower" },
    requestsPerTask: { pct: 0, verdict: "unclear" },
  });
  expect(changeSentences(change)[0]).toMatch(/^Since 2026-07-2\d.* Claude Code: lower\.$/);
  expect(changeSentences(change)[2]).toMatch(
    /^No request has passed 1\d,000 tokens since; one did in 8 of 8/,
  );

  const versus = await analyzeLogs({
    paths: [folderWith(before)],
    versus: [folderWith(after)],
    strategy: ["full"],
  });
  expect(versus.change).toEqual([{ ...change, changedOn: null }]);
});

test("longer sessions and a cheaper model are no change in the cost of a like request", async () => {
  const longer = await changeOf(
    logs(8, 0),
    logs(8, 50, undefined, (index) => 31 + index),
  );
  expect([longer.usdPerRequest.verdict, longer.requestsPerTask.verdict]).toEqual(["unclear", "higher"]);

  const other = await changeOf(
    logs(8, 0),
    logs(8, 50, (round) => ({ ...round, model: "claude-haiku-4-5" })),
  );
  expect([other.usdPerRequest.pct, other.usdPerTask.verdict]).toEqual([null, "lower"]);
  expect(other.observed.join()).toContain("claude-haiku-4-5 from 0% to 100%");
});

test("four sessions give no verdict, however plain, and it says how many more it takes", async () => {
  const change = await changeOf(logs(8, 0), logs(4, 50, smaller));
  expect(change.usdPerRequest.verdict).toBe("unclear");
  expect(changeSentences(change).join()).toContain("1 more session after the change");
});

test("each piece of advice has its break-even, and the command that checks it", async () => {
  const paused = (round, turn) => ({ ...round, read: 0, seconds: round.seconds + 600 * turn, task: "next" });
  const { advice, recorded } = await analyzeLogs({ paths: [folderWith(logs(6, 0, paused))] });
  const [{ usdSaved, breakEvenRequestsPct, check, checkWarning }] = advice;
  expect(breakEvenRequestsPct).toBeCloseTo((100 * usdSaved) / (recorded.withCacheUsd - usdSaved), 6);
  expect(check).toMatch(/^token-bench analyze \S+ --changed-on \d{4}-\d\d-\d\d$/);
  expect(checkWarning).toContain("cleanupPeriodDays");
});

test("random halves of generated logs seldom get a verdict, and a cut of 30% is mostly found", async () => {
  const { falseVerdicts, falseAnswers, falseSettings, found, answered } = await simulateHalves(20);
  expect(falseAnswers).toBeLessThanOrEqual(3 / 20);
  expect(answered).toBeGreaterThanOrEqual(16 / 20);
  expect(falseSettings).toBe(0);
  expect(falseVerdicts).toBeLessThanOrEqual(3 / 20);
  expect(found).toBeGreaterThanOrEqual(16 / 20);
});

test("the check that advice suggests counts today's sessions as before the change", async () => {
  const seconds = (Date.now() - Date.parse(at(0))) / 1000 - 3600;
  const rounds = pausedRounds(7).map((round) => ({ ...round, seconds: round.seconds + seconds }));
  const paths = [folderWith({ "a.jsonl": jsonl(claudeLines(rounds)) })];
  const changedOn = (await analyzeLogs({ paths })).advice[0].check.split(" ").at(-1);
  const [{ before, after }] = (await analyzeLogs({ paths, changedOn })).change;
  expect([before.sessions, after.sessions]).toEqual([1, 0]);
});

test("too few sessions before the change are never asked for", async () => {
  const change = await changeOf(logs(3, 0), logs(8, 50, smaller));
  expect([change.answer, change.taskCost.needs.moreSessions]).toEqual(["too early", null]);
  expect(changeSentences(change).join()).toContain("waiting will not help");
  expect(changeSentences(change).join()).not.toContain("more session");
});

test("a range within 10% of zero is no change, and asks for nothing", async () => {
  const alike = (firstDay) => logs(12, firstDay, undefined, () => 6);
  const change = await changeOf(alike(0), alike(50));
  expect([change.answer, change.observed]).toEqual(["no change", []]);
  expect(changeSentences(change).join()).not.toContain("more session");
});

test("cheaper requests do not make a lower answer where each task takes more of them", async () => {
  const change = await changeOf(
    logs(8, 0, undefined, () => 5),
    logs(8, 50, smaller, () => 20),
  );
  expect([change.usdPerRequest.verdict, change.answer]).toEqual(["lower", "higher"]);
  expect(1 + change.taskCost.pct / 100).toBeCloseTo(4 * (1 + change.usdPerRequest.pct / 100), 9);
});

test("a provider's price cut is named, and is no change of the user's", async () => {
  // o3 fell by 80% on 2025-06-10.
  const files = [-370, -340].flatMap((first) =>
    Array.from({ length: 6 }, (_, index) => {
      const rounds = steadyRounds(4, 20, 100).map((round, turn) => ({
        ...round,
        model: "o3",
        read: 0,
        seconds: (first + index) * DAY + 10 * turn,
      }));
      return [`${first + index}.jsonl`, jsonl(codexLines(rounds, { id: `s${first + index}` }))];
    }),
  );
  const paths = [folderWith(Object.fromEntries(files))];
  const [change] = (await analyzeLogs({ paths, changedOn: "2025-06-15" })).change;
  expect(change.after.usd / change.before.usd).toBeCloseTo(0.2, 6);
  expect([change.answer, change.usdPerRequest.verdict, change.usdPerTask.verdict]).toEqual([
    "no change",
    "unclear",
    "unclear",
  ]);
  expect(change.observed).toEqual([expect.stringContaining("prices")]);
});
