import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getEncoding, type Tiktoken } from "js-tiktoken";
import { buildResults } from "../src/accounting/results/build.ts";
import { messagesOf } from "../src/conversation/exchange.ts";
import { loadTokenizer, type Tokenizer } from "../src/conversation/tokenizer.ts";
import { packagePath } from "../src/core/package-path.ts";
import { run } from "../src/index.ts";
import { findRun } from "../src/journal/folders.ts";
import { readJournal } from "../src/journal/read.ts";
import { loadRepo } from "../src/repo/load.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";

const NAIVE_STEPS = 100;

function speedUp(
  name: string,
  oursMs: number,
  peerMs: number,
  least: number,
  countsAgree: boolean,
): Comparison {
  return {
    name,
    ours: formatMs(oursMs),
    peer: `${formatMs(peerMs)} (js-tiktoken)`,
    result: `${(peerMs / oursMs).toFixed(1)}× faster, ${countsAgree ? "equal" : "UNEQUAL"} counts`,
    target: `at least ${least}×`,
    met: countsAgree && peerMs / oursMs >= least,
  };
}

/** Neither side has seen this text: the project's own source, tests and Python scenario. */
async function firstPass(tokenizer: Tokenizer, peer: Tiktoken): Promise<Comparison> {
  const texts = ["src", "test", "scenarios"].flatMap((folder) =>
    [...loadRepo(packagePath(folder), []).repo.values()].map(({ text }) => text),
  );
  let [ours, theirs] = [[0], [1]];
  const oursMs = await elapsedMs(() => {
    ours = texts.map((text) => tokenizer.count(text));
  });
  const peerMs = await elapsedMs(() => {
    theirs = texts.map((text) => peer.encode(text, [], []).length);
  });
  const megabytes = (texts.join("").length / 1e6).toFixed(1);
  return speedUp(
    `Counting ${megabytes} MB of code, first pass`,
    oursMs,
    peerMs,
    3,
    ours.join() === theirs.join(),
  );
}

async function longRun(tokenizer: Tokenizer, peer: Tiktoken): Promise<Comparison> {
  const oursMs = await elapsedMs(() => tokenizer.count("a".repeat(100_000)));
  const peerMs = await elapsedMs(() => peer.encode("a".repeat(4000)));
  return {
    name: "100,000 of one letter",
    ours: formatMs(oursMs),
    peer: `${formatMs(peerMs)} (js-tiktoken, on only 4,000)`,
    result: `${(oursMs / peerMs).toFixed(2)}× its time`,
    target: "no stall: under 1×",
    met: oursMs < peerMs,
  };
}

/** All of a report's accounting, cache simulation and prices included, against only encoding each request. */
async function accounting(tokenizer: Tokenizer, peer: Tiktoken, folder: string): Promise<Comparison> {
  const steps = Array.from({ length: NAIVE_STEPS }, (_, index) => ({
    id: `step-${index}`,
    task: `What is MAX_RETRIES + ${index}?`,
    check: { equals: 3 + index },
    reference: `ANSWER: ${3 + index}`,
  }));
  const scenario = join(folder, "scenario.yaml");
  writeFileSync(scenario, JSON.stringify({ name: "long-naive", repo: packagePath("fake_repo"), steps }));
  await run({ provider: "offline", scenario, strategy: ["naive"], resultsDir: folder, content: false });
  const record = readJournal(findRun(folder));

  let [ours, theirs] = [0, 0];
  // A copy of the tokenizer has none of the messages that the run above remembered.
  const oursMs = await elapsedMs(() => {
    ours = buildResults(record, { ...tokenizer }).variants[0]?.inputTokens ?? 0;
  });
  const peerMs = await elapsedMs(() => {
    for (const messages of record.attempts.flatMap(({ calls }) => calls.map(messagesOf))) {
      theirs += messages.reduce(
        (sum, { role, content }) => sum + 3 + peer.encode(role).length + peer.encode(content).length,
        3,
      );
    }
  });
  return speedUp(`Accounting of a ${NAIVE_STEPS}-step naive run`, oursMs, peerMs, 20, ours === theirs);
}

export const suite: Suite = async () => {
  const [tokenizer, peer] = [await loadTokenizer("o200k_base"), getEncoding("o200k_base")];
  return [
    await firstPass(tokenizer, peer),
    await longRun(tokenizer, peer),
    await inScratchFolder((folder) => accounting(tokenizer, peer, folder)),
  ];
};
