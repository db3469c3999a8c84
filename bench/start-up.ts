import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../src/accounting/statistics/sample.ts";
import { packagePath } from "../src/core/package-path.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";
import { type Command, run } from "./processes.ts";

const ROUNDS = 11;
const MAX_RATIO = 3;

async function help(name: string, runner: Command, script: string, emptyScript: string): Promise<Comparison> {
  const oursMs: number[] = [];
  const peerMs: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    oursMs.push(await elapsedMs(() => run([...runner, packagePath(script), "--help"], process.env)));
    peerMs.push(await elapsedMs(() => run([...runner, emptyScript], process.env)));
  }
  const ratio = median(oursMs) / median(peerMs);
  return {
    name,
    ours: formatMs(median(oursMs)),
    peer: `${formatMs(median(peerMs))} (empty script)`,
    result: `${ratio.toFixed(2)}× as long`,
    target: `at most ${MAX_RATIO}×`,
    met: ratio <= MAX_RATIO,
  };
}

export const suite: Suite = () =>
  inScratchFolder(async (folder) => {
    const empty = join(folder, "empty.mjs");
    writeFileSync(empty, "");
    const tsx: Command = [process.execPath, packagePath("node_modules/tsx/dist/cli.mjs")];
    return [
      await help("--help, installed", [process.execPath], "dist/cli/bin.js", empty),
      await help("--help, in a clone with tsx", tsx, "benchmark.ts", empty),
    ];
  });
