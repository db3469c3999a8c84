import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addOnJsonSchema } from "../src/agents/add-on/add-on-file.ts";
import { DEFAULT_PRICES } from "../src/core/defaults.ts";
import { packagePath } from "../src/core/package-path.ts";
import type { Results } from "../src/index.ts";
import { costChart, inputTokensChart } from "../src/report/html/readme-chart.ts";
import { scenarioJsonSchema } from "../src/scenarios/schema.ts";
import {
  againstBaselines,
  blameLines,
  cacheAwareTable,
  loopTable,
  passedSentence,
  variantsTable,
} from "./figures.ts";
import { figuresOf, offlineGrid } from "./offline-grid.ts";

export const PUBLISHED = "results/published/runs";

/** The README's first table. Each row is a scenario and the baseline that `optimized` is run against. */
const HEADLINE = [
  ["six-step", "naive"],
  ["six-step", "append-only"],
  ["long-session", "append-only"],
] as const;

/** A model that caches any prefix and charges nothing to write, as the default ones do not. */
const PREFIX_PRICE = "gpt-5.5";

/** Each part swapped into `append-only` alone. `history=none` and `select=search:200` are the starved cases. */
const SINGLE_PARTS = [
  ...["all", "search:200", "search:2000", "map:2000", "model"].map(
    (part) => `select=${part},history=full,layout=stable`,
  ),
  ...["none", "window:4", "mask:4", "summary:600", "memory:12", "cache-aware:4"].map(
    (part) => `select=changed,history=${part},layout=stable`,
  ),
  "select=changed,history=full,layout=plain",
];

const MASKING = ["full", "mask:4", "cache-aware:4", "mask:8", "cache-aware:8"].map(
  (part) => `select=search:2000,history=${part},layout=stable`,
);

const read = (path: string): string => readFileSync(packagePath(path), "utf8");
const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The page with the text between each `generated` marker and its end replaced. */
function withBlocks(path: string, blocks: Readonly<Record<string, string>>): [string, string] {
  const page = Object.entries(blocks).reduce((text, [name, block]) => {
    const marked = new RegExp(`(<!-- generated: ${name} -->\\n)[^]*?(<!-- /generated -->)`);
    if (!marked.test(text)) throw new Error(`${path} has no generated block "${name}".`);
    return text.replace(marked, (_, start, end) => `${start}${block}\n${end}`);
  }, read(path));
  return [path, page];
}

async function generateIn(resultsDir: string): Promise<Map<string, string>> {
  const published = (name: string, view?: Parameters<typeof figuresOf>[1]): Promise<Results> =>
    figuresOf(packagePath(`${PUBLISHED}/${name}`), view);
  const offline = (
    strategy: readonly string[],
    price = DEFAULT_PRICES,
    scenario = "long-session",
  ): Promise<Results> => offlineGrid({ scenario, strategy, price, resultsDir });
  const headline: Results[] = [];
  for (const [scenario, baseline] of HEADLINE)
    headline.push(await offline([baseline, "optimized"], DEFAULT_PRICES, scenario));
  const commands = HEADLINE.map(
    ([scenario, baseline]) =>
      `npx tsx benchmark.ts --provider offline --scenario ${scenario} --strategy ${baseline} --strategy optimized`,
  );
  const parts = await offline(["append-only", "naive", "optimized", "cache-aware", ...SINGLE_PARTS]);
  const onOpenAi = await offline(MASKING, [PREFIX_PRICE, ...DEFAULT_PRICES.slice(1)]);
  const onAnthropic = await offline(MASKING, DEFAULT_PRICES.toReversed());

  const oneShot = await published("six-step-one-shot");
  const loop = await published("offline-long-session-tools", { price: DEFAULT_PRICES });

  const files = new Map([
    ["schema/scenario.schema.json", asJson(scenarioJsonSchema())],
    ["schema/add-on.schema.json", asJson(addOnJsonSchema())],
    ["docs/input-tokens.svg", await inputTokensChart(await published("offline-six-step"))],
    ["docs/agent-costs.svg", await costChart(loop)],
    withBlocks("README.md", {
      headline: `\`\`\`sh\n${commands.join("\n")}\n\`\`\`\n\n${againstBaselines("optimized", headline)}`,
      "real-run": passedSentence(oneShot),
    }),
    withBlocks("docs/strategies.md", { parts: variantsTable(parts) }),
    withBlocks("docs/agents.md", { loop: loopTable(loop) }),
    withBlocks("docs/real-runs.md", {
      "one-shot": `${variantsTable(oneShot)}\n\n${blameLines(oneShot)}`,
      tools: loopTable(await published("six-step-tools", { price: DEFAULT_PRICES })),
    }),
    withBlocks("docs/costs.md", {
      "cache-aware": cacheAwareTable([
        [onOpenAi, 0, 4],
        [onOpenAi, 0, 8],
        [onAnthropic, 0, 4],
        [onAnthropic, 0, 8],
        [onOpenAi, 1, 4],
      ]),
    }),
  ]);
  for (const name of readdirSync(packagePath(PUBLISHED)))
    files.set(`${PUBLISHED}/${name}/results.json`, asJson(await published(name)));
  return files;
}

/** What each generated file should hold, by path. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const scratch = mkdtempSync(join(tmpdir(), "generate-"));
  return generateIn(scratch).finally(() => rmSync(scratch, { recursive: true, force: true }));
}
