import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addOnJsonSchema, loadAddOnFile } from "../../src/agents/add-on/add-on-file.ts";
import { prepareAddOns } from "../../src/analysis/add-ons/add-ons.ts";
import { analyzeLogs, costSessions } from "../../src/analysis/analyze.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { addOnSentences } from "../../src/report/analysis/add-ons.ts";
import { wrapText } from "../../src/report/table.ts";
import { BUILT_IN_ADD_ONS } from "../../src/strategies/agent-names.ts";
import { addOnFile, proxyFile } from "../support/add-ons.ts";
import { folderWith } from "../support/workspace.ts";
import { at, claudeLines, codexLines, jsonl, steadyRounds, words } from "./synthetic-logs.ts";

const ROUNDS = steadyRounds(6).map((round, index) => ({
  ...round,
  call: index % 2 ? ["Read", { file_path: "a.py" }] : ["Bash", { command: `ls ${index}` }],
}));
const logsOf = (...logs) => [
  folderWith(Object.fromEntries(logs.map((lines, index) => [`${index}.jsonl`, jsonl(lines)]))),
];

async function weigh(file, lines = claudeLines(ROUNDS), more = {}) {
  const { addOns } = await analyzeLogs({ paths: logsOf(lines), addOn: [file], allowCommands: true, ...more });
  return { ...addOns[0], text: addOnSentences(addOns[0]).join(" ") };
}

const isRunning = (mark: string) => execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).includes(mark);

describe("an add-on file", () => {
  test.each(BUILT_IN_ADD_ONS)("ships for %s", (name) => expect(loadAddOnFile(name).name).toBe(name));

  test.each([
    [{ filter: "cat" }, "filter: must be a list of words"],
    [{ filtre: ["cat"] }, "Its keys are name, tools, filter"],
    [{ filter: ["cat"], proxy: ["cat"] }, "either filter or proxy"],
    [{ proxy: ["cat", "{port}"] }, 'Add "{upstream}"'],
    [{ tools: [] }, "must name a tool"],
  ])("is refused for %j", (fields, message) =>
    expect(() => loadAddOnFile(addOnFile(fields))).toThrow(message),
  );

  test("has a published JSON Schema, which is the one that the reader enforces", () =>
    expect(JSON.parse(readFileSync(packagePath("schema/add-on.schema.json"), "utf8"))).toEqual(
      addOnJsonSchema(),
    ));

  test.each([["shell, read"], [["shell", "read"]]])("takes the tools %j", (tools) =>
    expect(loadAddOnFile(addOnFile({ tools })).tools).toEqual(["shell", "read"]),
  );

  test("needs leave to run, but not for a ceiling", async () => {
    const unpermitted = { allowCommands: false };
    await expect(weigh(addOnFile({ filter: ["cat"] }), undefined, unpermitted)).rejects.toThrow(
      "--allow-commands",
    );
    await expect(weigh("rkt")).rejects.toThrow("Choose from: rtk");
    const { ceilingUsd, usdSaved, breakEvenRequestsPct, billUsd } = await weigh(
      "rtk",
      undefined,
      unpermitted,
    );
    // Three results of 2,000 tokens are each written once, and read 4, 2 and 0 times.
    expect(ceilingUsd).toBeCloseTo((2000 * (3 * 6.25 + 6 * 0.5)) / 1e6, 3);
    expect(usdSaved).toBeNull();
    expect(breakEvenRequestsPct).toBeCloseTo((100 * ceilingUsd) / (billUsd - ceilingUsd));
  });
});

describe.skipIf(process.platform === "win32")("a filter", () => {
  test("that changes nothing saves nothing, and is announced", async () => {
    const notices = [];
    const result = await weigh(addOnFile({ filter: ["cat"] }), undefined, {
      onNotice: (line) => notices.push(line),
    });
    expect(result).toMatchObject({ usdSaved: 0, outcome: "changed nothing", sessionsRun: 1, failures: 0 });
    expect(notices[0]).toContain("will be given the text of your logs");
  });

  test("that empties shell results saves its ceiling, and sees each command once", async () => {
    const log = join(folderWith(), "commands");
    const filter = ["sh", "-c", 'echo "$0" >> "$LOG"; echo x', "{command}"];
    const { usdSaved, ceilingUsd } = await weigh(addOnFile({ tools: ["shell"], filter, env: { LOG: log } }));
    expect(usdSaved).toBeLessThanOrEqual(ceilingUsd);
    expect(usdSaved).toBeGreaterThan(0.99 * ceilingUsd);
    expect(readFileSync(log, "utf8")).toBe("ls 0\nls 2\nls 4\n");
  });

  test("is credited only with the requests that count", async () => {
    const file = addOnFile({ filter: ["echo", "x"] });
    const [all, late] = [await weigh(file), await weigh(file, undefined, { since: at(35) })];
    expect(late.usdSaved).toBeLessThan(0.6 * all.usdSaved);
    expect(late.usdSaved).toBeCloseTo(late.ceilingUsd, 3);
  });

  test.each([
    ["missing", { filter: ["no-such-squeezer"] }, null, "was not found"],
    ["crashed", { filter: ["sh", "-c", "echo short; exit 3"] }, 0, "exited with code 3"],
    ["hung", { filter: ["sh", "-c", "sleep 98.76 & sleep 98.76"], timeout: 0.3 }, 0, "timed out"],
  ])("that is %s is named, and credited nothing", async (outcome, fields, usdSaved, said) => {
    const result = await weigh(addOnFile(fields));
    expect(result).toMatchObject({ outcome, usdSaved, text: expect.stringContaining(said) });
    expect(isRunning("sleep 98.76")).toBe(false);
  });

  test("that needs a download, and changes nothing without it, is not measured", async () => {
    const result = await weigh(addOnFile({ filter: ["cat"], downloads: "a model" }));
    expect(result).toMatchObject({ outcome: "not measured", usdSaved: null, rangeUsd: null, failures: 1 });
    expect(result.text).toMatch(/was not measured.*--allow-network/);
  });

  test("runs on a sample when time is short, which is scaled to all", async () => {
    const paths = logsOf(...["a", "b", "c", "d"].map((name) => claudeLines(ROUNDS, name)));
    const options = { paths, addOn: [addOnFile({ filter: ["echo", "x"] })], allowCommands: true };
    const [result] = await (await prepareAddOns(options, 0))((await costSessions({ paths })).sessions);
    expect(result).toMatchObject({ sessionsRun: 1, sessions: 4, isSampled: true });
    expect(result.usdSaved).toBeCloseTo(result.ceilingUsd, 2);
    expect(result.rangeUsd[0]).toBe(0);
    expect(addOnSentences(result).join(" ")).toContain("1 of 4 sessions");
  });
});

describe.each([
  ["Claude Code", claudeLines(ROUNDS), "/v1/messages"],
  ["Codex", codexLines(steadyRounds(6)), "/v1/responses"],
])("a proxy, on a log of %s,", (_, lines, url) => {
  test("saves nothing if it changes nothing, and gets whole requests and simulated usage", async () => {
    const log = join(folderWith(), "requests");
    const result = await weigh(proxyFile("same", { env: { LOG: log } }), lines);
    expect(result).toMatchObject({
      usdSaved: 0,
      ceilingUsd: null,
      outcome: "changed nothing",
      addedCacheBreaks: 0,
    });
    const requests = readFileSync(log, "utf8").trim().split("\n");
    expect(requests.map((line) => JSON.parse(line).url)).toEqual(Array(6).fill(url));
    expect(requests[5].split(" ").length / 20_000).toBeCloseTo(1, 1);
    expect(readFileSync(`${log}.answers`, "utf8")).toMatch(/"(cache_read_input|cached)_tokens":1\d{4}/);
  });

  test("is more expensive if it puts a counter in the system prompt", async () => {
    const { usdSaved, billUsd, addedCacheBreaks, text } = await weigh(proxyFile("counter"), lines);
    expect(usdSaved).toBeLessThan(-billUsd);
    expect(addedCacheBreaks).toBe(5);
    expect(text).toMatch(/even in the best case, costs .* added 5 cache breaks/);
  });

  test("saves what a filter would, if it cuts each result", async () => {
    const { usdSaved, ceilingUsd, addedCacheBreaks } = await weigh(
      proxyFile("cut", { tools: ["all"] }),
      lines,
    );
    expect(usdSaved / ceilingUsd).toBeCloseTo(1, 1);
    expect(addedCacheBreaks).toBe(0);
  });
});

describe("a proxy", () => {
  test.each([
    ["tool", "a tool that it adds", (1000 * (6.25 + 5 * 0.5)) / 1e6],
    ["twice", "calls of its own", (90_000 * 0.5 + 6 * 20 * 25) / 1e6],
    ["unmark", "breakpoints that it drops", (90_000 * 5 - 20_000 * 6.25 - 70_000 * 0.5) / 1e6],
    ["cut-system", "nothing, and earns nothing, for a stand-in that it cuts", 0],
  ])("%s: pays for %s", async (mode, _, usd) => {
    expect(-(await weigh(proxyFile(mode))).usdSaved).toBeCloseTo(usd, 3);
  });

  test("is answered with the very reply that the next request sends back", async () => {
    const log = join(folderWith(), "requests");
    const thinking = ROUNDS.map((round) => ({ ...round, result: words(1000) }));
    await weigh(proxyFile("unstream", { env: { LOG: log } }), claudeLines(thinking));
    const linesOf = (path) =>
      readFileSync(path, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    const sentBack = linesOf(log)
      .at(-1)
      .body.messages.filter(({ role }) => role === "assistant");
    const answers = linesOf(`${log}.answers`).map(({ role, content }) => ({ role, content }));
    expect(sentBack).toEqual(answers.slice(0, -1));
    expect(sentBack[0].content[0].type).toBe("thinking");
  });

  test.each([
    ["crash", "failed, and is credited nothing: it exited with code 7"],
    ["hang", "gave no answer within 3 s"],
    ["silent", "without sending it on"],
  ])("that fails (%s) is credited nothing, and is ended", async (mode, said) => {
    const result = await weigh(proxyFile(mode, { timeout: mode === "hang" ? 3 : 60 }));
    expect(result).toMatchObject({ usdSaved: 0, failures: 1, text: expect.stringContaining(said) });
    const processes = execFileSync("ps", ["-eo", "args"], { encoding: "utf8" });
    expect(processes).not.toMatch(new RegExp(`stand-in-proxy.* ${mode}$`, "m"));
  });
});

test.skipIf(process.platform === "win32")(
  "code that is cut and then edited is read again, at a price",
  async () => {
    const line = "def total_price(items, discount):";
    const roundsWith = (old_string: string) =>
      claudeLines(
        ROUNDS.with(1, { ...ROUNDS[1], result: `${words(1990)}\n${line}\n` }).with(3, {
          ...ROUNDS[3],
          call: ["Edit", { file_path: "a.py", old_string, new_string: "pass" }],
        }),
      );
    for (const file of [addOnFile({ filter: ["echo", "x"] }), proxyFile("cut")]) {
      const [blind, seeing] = [await weigh(file, roundsWith(line)), await weigh(file, roundsWith("x"))];
      expect([blind.blindEdits, seeing.blindEdits]).toEqual([1, 0]);
      expect(seeing.usdSaved - blind.usdSaved).toBeGreaterThan((2000 * 6.25 + 10_000 * 0.5) / 1e6);
    }
  },
);

test.each([{}, { failures: 12, problem: "exited with code 3" }, { usdSaved: -1234.5 }])(
  "a finding fits in three lines, with %j",
  async (more) => {
    const sampled = { outcome: "ran", isSampled: true, sessionsRun: 12, sessions: 181, billUsd: 9000 };
    const figures = { usdSaved: 1234.5, rangeUsd: [100, 2000], blindEdits: 59, addedCacheBreaks: 553 };
    const text = addOnSentences({ ...(await weigh("rtk")), ...sampled, ...figures, ...more }).join(" ");
    expect(text).toContain("best case");
    expect(wrapText(text, 100, "  ").split("\n").length).toBeLessThanOrEqual(3);
  },
);
