import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { totalLogs } from "../../src/analysis/totals.ts";
import { cli } from "../support/cli.ts";
import { folderWith } from "../support/workspace.ts";
import { at, claudeLines, codexLines, jsonl, steadyRounds } from "./synthetic-logs.ts";

const logs = () =>
  folderWith({
    "a.jsonl": jsonl([
      ...claudeLines(steadyRounds(3), "a", { cwd: "/w/shop", gitBranch: "main" }),
      ...claudeLines([{ input: 20_000, seconds: 100 }], "b", { cwd: "/w/shop", gitBranch: "fix" }),
    ]),
    "b.jsonl": jsonl(codexLines([{ input: 5000, seconds: 200 }], { id: "c", cwd: "/w/blog" })),
  });

const requestsBy = async (...given: Parameters<typeof totalLogs>) =>
  Object.fromEntries((await totalLogs(...given)).groups.map(({ key, requests }) => [key, requests]));

test("totals by client, and by branch", async () => {
  const paths = [logs()];
  expect(await requestsBy("client", { paths })).toEqual({ "claude-code": 4, codex: 1 });
  expect(await requestsBy("branch", { paths })).toEqual({
    main: 3,
    fix: 1,
    "(no branch)": 1,
  });
});

test("--until and --since at one moment split the bill, whatever the cache holds", async () => {
  const paths = [logs()];
  const [before, after, all] = [
    await analyzeLogs({ paths, until: at(20) }),
    await analyzeLogs({ paths, since: at(20) }),
    await analyzeLogs({ paths }),
  ];
  expect([before.requests, after.requests, all.requests]).toEqual([2, 3, 5]);
  expect(before.recorded.withCacheUsd + after.recorded.withCacheUsd).toBeCloseTo(
    all.recorded.withCacheUsd,
    9,
  );
  expect(before.skipped).toMatchObject([{ reason: "not before --until" }]);
  expect(await requestsBy("client", { paths, until: at(-1) })).toEqual({});
  await expect(analyzeLogs({ paths, until: "soon" })).rejects.toThrow('--until "soon"');
  await expect(analyzeLogs({ paths, since: "7d", until: "7d" })).rejects.toThrow("is not after --since");
});

test("--by with --html prints the totals and writes the page", async () => {
  const folder = folderWith();
  const flags = ["--by", "client", "--until", at(150), "--html", "page.html", "--json"];
  const { stdout } = await cli(["analyze", logs(), ...flags], folder);
  expect(JSON.parse(stdout).groups).toMatchObject([{ key: "claude-code", requests: 4 }]);
  expect(readFileSync(join(folder, "page.html"), "utf8")).toContain("shop");
});
