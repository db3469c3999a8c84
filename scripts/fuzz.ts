// Feeds the reply readers long repeated patterns, and lists those that crash or stall one.
// Usage: npm run fuzz -- [SECONDS] [SEED]
import fc from "fast-check";
import { messageOf } from "../src/core/errors.ts";
import { patterns } from "./reply-arbitrary.ts";
import { type Pattern, READERS, readingMs } from "./reply-patterns.ts";

const LIMIT_MS = 2000;
/** Lengths grow in steps, so that a stall is caught while it is still short. */
const SHARES = [1 / 256, 1 / 64, 1 / 16, 1 / 5, 1];
/** Time that grows no faster than length is the aim, so a short reply gets less. */
const limitMs = (share: number): number => LIMIT_MS * Math.max(share, 0.4);

const [seconds = 300, seed = Date.now() % 1e6] = process.argv.slice(2).map(Number);
if (!(seconds > 0) || !Number.isInteger(seed)) {
  console.error("Usage: npm run fuzz -- [SECONDS] [SEED]");
  process.exit(2);
}

async function faultOf(pattern: Pattern): Promise<string | undefined> {
  for (const share of SHARES) {
    const length = Math.floor(READERS[pattern.reader].maxLength * share);
    try {
      const ms = await readingMs(pattern, length);
      if (ms > limitMs(share)) return `${ms.toFixed(0)} ms for ${length} characters`;
    } catch (error) {
      return messageOf(error);
    }
  }
  return undefined;
}

// Loading a grammar is no part of reading.
for (const [name, { read }] of Object.entries(READERS)) await read(`\`\`\`${name}\nx = 1\n\`\`\``);

const end = Date.now() + seconds * 1000;
let [tried, faults] = [0, 0];
for (; Date.now() < end; tried++) {
  const [pattern] = fc.sample(patterns, { seed: seed * 100_000 + tried, numRuns: 1, unbiased: true }) as [
    Pattern,
  ];
  const fault = await faultOf(pattern);
  if (fault) console.log(`${++faults}. ${JSON.stringify(pattern)}: ${fault}`);
}
console.log(`Seed ${seed}: ${faults} of ${tried} patterns crashed or stalled a reader.`);
process.exitCode = faults > 0 ? 1 : 0;
