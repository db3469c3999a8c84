import { join } from "node:path";
import { describe, test } from "vitest";
import { EFFORT_SETTINGS } from "../../src/analysis/advice/efforts.ts";
import { MODEL_SETTINGS } from "../../src/analysis/advice/models.ts";
import { withProjectFile } from "../../src/analysis/advice/paste.ts";
import { FEW_TOOLS, settingsFor } from "../../src/analysis/advice/settings.ts";
import { SUBAGENT_TIERS } from "../../src/analysis/advice/subagents.ts";
import { sum } from "../../src/core/sum.ts";
import { type Call, type Client, type Seen, shell, work } from "./client-session.ts";

const CLIENTS: Client[] = ["claude-code", "codex", "pi"];
const [OLD, NEW] = ["export const total = (a, b) => a - b;", "export const total = (a, b) => a + b;"];
const PATCH = `*** Begin Patch\n*** Update File: calc.js\n@@\n-${OLD}\n+${NEW}\n*** End Patch`;

const READ_AND_EDIT: Record<Client, (path: string) => Call[]> = {
  "claude-code": (path) => [
    ["Read", { file_path: path }],
    ["Edit", { file_path: path, old_string: OLD, new_string: NEW }],
  ],
  codex: () => [
    shell("codex", "cat calc.js"),
    ["exec", { input: `text(await tools.apply_patch(${JSON.stringify(PATCH)}))` }],
  ],
  pi: (path) => [
    ["read", { path }],
    ["edit", { path, edits: [{ oldText: OLD, newText: NEW }] }],
  ],
};

const resultsIn = ({ messages }: Seen) =>
  messages.flatMap(({ role, content }) => (role === "tool" ? content : []));

const totalsOf = (seen: Seen[]) => ({
  requests: seen.length,
  recorded: {
    inputTokens: sum(seen, ({ inputTokens }) => inputTokens),
    cacheReadTokens: sum(seen, ({ cacheReadTokens }) => cacheReadTokens),
    outputTokens: sum(seen, ({ outputTokens }) => outputTokens),
  },
});

test.concurrent.for(CLIENTS)("the log of %s gives what its default model saw", async (client, { expect }) => {
  const { seen, analysis } = await work(client, {
    isCached: true,
    files: { "calc.js": `${OLD}\n` },
    calls: (repo) => [...READ_AND_EDIT[client](join(repo, "calc.js")), shell(client, "cat calc.js")],
  });
  expect(resultsIn(seen[3]).at(-1)).toContain(NEW);
  expect(JSON.stringify(seen[3])).toContain("tracker");
  expect(analysis.sessions).toMatchObject([
    { ...totalsOf(seen), format: client, model: seen[0].namedModel, edits: 1, unpricedRequests: 0 },
  ]);
  expect(analysis.sessions[0].recordedUsd).toBeGreaterThan(0);
  expect([analysis.sessions[0].passedOver, analysis.skipped]).toEqual([{}, []]);
});

/** Each text that we advise, of one kind of setting. Of several sizes, the first is also put in the project's own file. */
const pastesOf = (kind: string) =>
  CLIENTS.flatMap((client) =>
    settingsFor(client)
      .filter(({ name }) => name.split(":")[0] === kind)
      .flatMap(({ paste, ...setting }, at) =>
        (at === 0 || kind === "cache" ? withProjectFile(paste, "shop") : paste).map((each) => ({
          ...setting,
          client,
          paste: each,
          text: each.text,
          file: each.file,
        })),
      ),
  );

describe.concurrent("pasted into the real program", () => {
  test("every setting is tried, but those typed at its prompt", ({ expect }) => {
    const tried = ["cap-output", "compact-at", "cache", "few-tools", "standard-speed"]
      .flatMap(pastesOf)
      .map(({ text }) => text);
    const all = CLIENTS.flatMap(settingsFor).flatMap(({ paste }) => paste.map(({ text }) => text));
    expect(all.filter((text) => !tried.includes(text) && !text.startsWith("/"))).toEqual([]);
  });

  const lines = (length: number) =>
    Array.from(
      { length: length / 50 },
      (_, at) => `${`line ${at} of what the command prints`.padEnd(49, ".")}\n`,
    ).join("");
  const files = { short: lines(7500), middle: lines(9000), long: lines(28_000) };
  const printing = (client: Client) => ({
    files,
    calls: () =>
      ["cat short", "cat middle", "cat long", "head -c 9900 long; exit 1"].map((each) => shell(client, each)),
  });
  const uncapped = new Map<Client, ReturnType<typeof work>>();

  test.for(pastesOf("cap-output"))(
    "$text in $file saves what was simulated",
    async ({ client, name, paste }, { expect }) => {
      if (!uncapped.has(client)) uncapped.set(client, work(client, printing(client)));
      const [before, after] = await Promise.all([
        uncapped.get(client),
        work(client, { ...printing(client), paste }),
      ]);
      const simulatedUsd = before.analysis.settings.find((each) => each.name === name).usdSaved;
      const realUsd = before.analysis.recorded.withCacheUsd - after.analysis.recorded.withCacheUsd;
      expect(simulatedUsd / realUsd).toBeCloseTo(1, 1);
      // A log that was made with the setting leaves it nothing to save.
      const againUsd = after.analysis.settings.find((each) => each.name === name)?.usdSaved ?? 0;
      expect(againUsd / realUsd).toBeCloseTo(0, 1);
    },
  );

  test.for(pastesOf("compact-at"))(
    "$text in $file compacts where simulated",
    async ({ client, name, paste, policy }, { expect }) => {
      const tokens = Number(name.split(":")[1]);
      const reported = [tokens * 0.97, tokens];
      const { seen, analysis } = await work(client, {
        paste,
        reported,
        calls: () => reported.map(() => shell(client, "echo")),
      });
      const asksForSummary = ({ messages }: Seen) =>
        messages
          .slice(seen[0].messages.length)
          .some(({ role, content }) => role !== "assistant" && /summar/i.test(content));
      expect(seen.slice(1, 3).map(asksForSummary)).toEqual([false, true]);
      expect(reported.map((size) => policy.compacts(size, false))).toEqual([false, true]);
      expect(analysis.sessions).toMatchObject([totalsOf(seen)]);
    },
  );

  test.for(pastesOf("cache"))(
    "$text in $file sets the cache's lifetime",
    async ({ client, name, paste }, { expect }) => {
      const wantsHour = name.startsWith("cache:1h");
      const env = wantsHour ? {} : { ENABLE_PROMPT_CACHING_1H: "1", PI_CACHE_RETENTION: "long" };
      const lifetimes = async (job) => [
        ...new Set(
          (await work(client, job)).seen[0].caching.breakpoints.map(({ lastsAnHour }) => lastsAnHour),
        ),
      ];
      expect([await lifetimes({ env }), await lifetimes({ env, paste })]).toEqual([
        [!wantsHour],
        [wantsHour],
      ]);
    },
  );

  test.for(pastesOf("few-tools"))("$text saves what is credited", async ({ client, paste }, { expect }) => {
    const [[before], [after]] = [(await work(client, {})).seen, (await work(client, { paste })).seen];
    expect(after.tools.map(({ name }) => name).sort()).toEqual(FEW_TOOLS.names.toSorted());
    expect(after.messages.map(({ content }) => content).join()).toContain("mcp__tracker__ticket_39");
    expect((before.inputTokens - after.inputTokens) / FEW_TOOLS.savedTokens).toBeCloseTo(1, 1);
  });

  test.for(pastesOf("standard-speed").filter(({ text }) => !text.startsWith("/")))(
    "$text in $file leaves the fast tier",
    async ({ client, paste }, { expect }) => {
      // With -p, Claude Code takes fast mode only from this flag.
      const job =
        client === "codex"
          ? {}
          : {
              flags: ["--settings", '{"fastMode": true}'],
              env: { CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK: "1" },
            };
      const fast = client === "codex" ? { ...paste, text: paste.text.replace("default", "fast") } : undefined;
      const speeds = [await work(client, { ...job, paste: fast }), await work(client, { ...job, paste })];
      expect(speeds.map(({ seen }) => seen[0].isFast)).toEqual([true, false]);
    },
  );

  const CHEAPER = { "claude-code": "claude-sonnet-5-6", codex: "gpt-6.2-sol", pi: "claude-sonnet-4-6" };
  const ways = (settings, valueFor) =>
    CLIENTS.flatMap((client) =>
      settings[client](valueFor(client)).paste.map((paste) => ({ client, paste, text: paste.text })),
    );

  test.for(ways(MODEL_SETTINGS, (client) => CHEAPER[client]))(
    "$text sets the model",
    async ({ client, paste }, { expect }) => {
      const { seen, analysis } = await work(client, { paste });
      expect([seen[0].namedModel, analysis.models[0].model]).toEqual([CHEAPER[client], CHEAPER[client]]);
    },
  );

  test.for(ways(EFFORT_SETTINGS, () => "low"))(
    "$text sets the effort, and the log shows it",
    async ({ client, paste }, { expect }) => {
      expect((await work(client, { paste })).analysis.efforts).toMatchObject([{ client, effort: "low" }]);
    },
  );

  const SPAWN: Record<string, Call[]> = {
    "claude-code": [
      [
        "Agent",
        { description: "Look", prompt: "Look around.", subagent_type: "Explore", run_in_background: false },
      ],
    ],
    codex: [
      ["collaboration__spawn_agent", { task_name: "look", message: "Look around." }],
      ["collaboration__wait_agent", {}],
    ],
  };
  test("the main conversation's one-hour cache leaves subagents alone", async ({ expect }) => {
    const { paste } = pastesOf("cache").find(({ name }) => name === "cache:1h-main");
    const { seen } = await work("claude-code", { paste, calls: () => SPAWN["claude-code"] });
    expect(seen.map(({ caching }) => caching.breakpoints.some(({ lastsAnHour }) => lastsAnHour))).toEqual([
      true,
      false,
      true,
    ]);
  });

  const tiers = Object.entries(SUBAGENT_TIERS).flatMap(([client, each]) =>
    each.map((tier) => ({ ...tier, client: client as Client })),
  );

  test.for(tiers)(
    "subagents get $model, and are counted",
    async ({ client, model, paste: [paste] }, { expect }) => {
      const { seen, analysis } = await work(client, { paste, calls: () => SPAWN[client] });
      expect(new Set(seen.map(({ namedModel }) => namedModel))).toEqual(new Set([seen[0].namedModel, model]));
      expect(analysis.sessions).toMatchObject([totalsOf(seen)]);
      expect(analysis.subagents).toMatchObject([{ client }]);
    },
  );
});
