import { readFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../src/accounting/statistics/sample.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";
import { type Command, canReadMemory, peakMb, run, type Watch } from "./processes.ts";

const ROUNDS = 5;
const MAX_RATIO = 2;
const MAX_SECOND_RATIO = 0.75;
const MAX_MB = 600;

const BARE_PYODIDE: Command = [
  process.execPath,
  "--input-type=module",
  "--eval",
  'import { loadPyodide } from "pyodide"; (await loadPyodide()).runPython("pass");',
];

const IN_A_CLONE: Command = ["npx", "tsx", "benchmark.ts"];
const INSTALLED: Command = [process.execPath, "dist/cli/bin.js"];

/** tsx keeps its cache in the temporary folder and the sandbox its image in the cache folder, so a new folder makes a first run. */
async function runIn(folder: string, watch?: Watch, start = IN_A_CLONE): Promise<void> {
  const command: Command = [...start, "--provider", "offline", "--results-dir", folder];
  await run(command, { ...process.env, TMPDIR: folder, XDG_CACHE_HOME: folder }, watch);
  const { variants } = JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));
  if (!variants.every((variant: { passed: boolean }) => variant.passed)) {
    throw new Error("The offline run failed a check, so its time means nothing.");
  }
}

export const suite: Suite = async () => {
  if (!canReadMemory) return { skipped: "it needs `ps` to read memory" };
  const bareRun = (watch?: Watch): Promise<void> => run(BARE_PYODIDE, process.env, watch);

  // Memory has runs of its own, since sampling takes processor time.
  const oursMb = await peakMb((watch) => inScratchFolder((folder) => runIn(folder, watch)));
  const peerMb = await peakMb(bareRun);
  const oursMs: number[] = [];
  const secondMs: number[] = [];
  const installedMs: number[] = [];
  const peerMs: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    peerMs.push(await elapsedMs(bareRun));
    await inScratchFolder(async (folder) => {
      for (const times of [oursMs, secondMs]) times.push(await elapsedMs(() => runIn(folder)));
      installedMs.push(await elapsedMs(() => runIn(folder, undefined, INSTALLED)));
    });
  }
  const timing = (name: string, times: readonly number[], maxRatio: number): Comparison => ({
    name,
    ours: formatMs(median(times)),
    peer: `${formatMs(median(peerMs))} (bare Pyodide start)`,
    result: `${(median(times) / median(peerMs)).toFixed(2)}× as long`,
    target: `at most ${maxRatio}×`,
    met: median(times) / median(peerMs) <= maxRatio,
  });

  return [
    timing("A first offline run, time", oursMs, MAX_RATIO),
    timing("A second offline run, time", secondMs, MAX_SECOND_RATIO),
    timing("A second offline run, installed, time", installedMs, MAX_SECOND_RATIO),
    {
      name: "Whole offline run, peak memory",
      ours: `${oursMb.toFixed(0)} MB`,
      peer: `${peerMb.toFixed(0)} MB (bare Pyodide start)`,
      result: `${oursMb.toFixed(0)} MB in all processes`,
      target: `under ${MAX_MB} MB`,
      met: oursMb > 0 && oursMb < MAX_MB,
    },
  ];
};
