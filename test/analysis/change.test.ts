import { expect, test } from "vitest";
import { simulateHalves } from "../../bench/random-halves.ts";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { changeSentences } from "../../src/report/analysis/change.ts";
import { folderWith } from "../support/workspace.ts";
import { at, claudeLines, jsonl, pausedRounds, steadyRounds } from "./synthetic-logs.ts";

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
  expect(changeSentences(change)[1]).toMatch(
    /^No request has passed 1\d,000 tokens since; one did in 8 of 8/,
  );

  const versus = await analyzeLogs({
    paths: [folderWith(before)],
    versus: [folderWith(after)],
    strategy: ["full"],
  });
  expect(versus.change).toEqual([change]);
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
  expect(changeSentences(change).join()).toContain("1 more session on each side");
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
  const { falseVerdicts, found } = await simulateHalves(40);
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
