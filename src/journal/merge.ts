import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../core/errors.ts";
import { sum } from "../core/sum.ts";
import type { End } from "./events.ts";
import { newRunId, portablePath, runFolder } from "./folders.ts";
import { countedBackend, type RunRecord } from "./record.ts";
import { createJournal } from "./writer.ts";

/** What the shards of one run have in common. */
function identityOf(record: RunRecord): Record<string, unknown> {
  const { header, plan } = record;
  const { provider, model, contextWindow } = countedBackend(record);
  return {
    scenario: `${header.scenario.name} (${header.scenario.stepsHash})`,
    repo: header.scenario.repoHash,
    strategies: header.strategies,
    provider,
    model,
    ...header.settings,
    contextWindow,
    trials: plan.trials,
    "number of shards": plan.shard?.count ?? 1,
  };
}

function requireSameRun(first: RunRecord, other: RunRecord): void {
  const [left, right] = [identityOf(first), identityOf(other)];
  const key = Object.keys({ ...left, ...right }).find((each) => !isDeepStrictEqual(left[each], right[each]));
  if (key === undefined) return;
  throw new InputError(
    `${first.folder} and ${other.folder} are not shards of one run: they differ in ${key} ` +
      `(${JSON.stringify(left[key])} against ${JSON.stringify(right[key])}). Run every shard with the same flags.`,
  );
}

function endOf(shards: readonly RunRecord[], count: number): End {
  const finished = shards.filter(({ end }) => end?.cause === "done").map(({ plan }) => plan.shard?.index);
  const lacking = Array.from({ length: count }, (_, index) => index + 1).filter(
    (index) => !finished.includes(index),
  );
  const namedPrices = shards.some(({ end }) => end?.namedPrices)
    ? [
        ...new Map(
          shards.flatMap(({ end }) => end?.namedPrices ?? []).map((card) => [card.name, card]),
        ).values(),
      ]
    : undefined;
  if (lacking.length === 0) return { type: "end", cause: "done", namedPrices };
  return {
    type: "end",
    namedPrices,
    cause: "stopped",
    detail: `shard ${lacking.join(", ")} of ${count} is missing or unfinished.`,
  };
}

/** The shards of one run as a single record, whatever their order. */
export function mergeShards(records: readonly RunRecord[]): RunRecord {
  const indexOf = ({ plan }: RunRecord): number => plan.shard?.index ?? 1;
  const shards = records.toSorted((a, b) => indexOf(a) - indexOf(b));
  const [first] = shards;
  if (!first) throw new InputError("Give at least one saved run.");
  if (shards.length === 1) return first;

  for (const [position, shard] of shards.entries()) {
    requireSameRun(first, shard);
    const previous = shards[position - 1];
    if (previous && indexOf(previous) === indexOf(shard)) {
      throw new InputError(
        `${previous.folder} and ${shard.folder} overlap: they hold the same trials. Give each --shard of a run once.`,
      );
    }
  }
  const { shard, ...plan } = first.plan;
  const caps = shards.flatMap((each) => each.plan.maxUsd ?? []);
  return {
    ...first,
    plan: caps.length > 0 ? { ...plan, maxUsd: sum(caps) } : plan,
    spends: shards.flatMap(({ spends }) => spends),
    attempts: shards
      .flatMap(({ attempts }) => attempts)
      .map((each, index) => ({ ...each, attempt: index + 1 })),
    end: endOf(shards, shard?.count ?? 1),
  };
}

/** Saves merged shards as the newest run of a results folder, which `compare` and `--resume` then take like any other. */
export function saveMerged(merged: RunRecord, resultsDir: string): RunRecord {
  const id = newRunId(new Date());
  const folder = runFolder(resultsDir, id);
  const typedIn = merged.header.folder;
  const header = {
    ...merged.header,
    id,
    folder: typedIn && portablePath(folder, resolve(merged.folder, typedIn)),
  };
  const journal = createJournal(folder, header, merged.plan);
  try {
    for (const { calls, toolResults, works, abandoned, grades, smokes, ...started } of merged.attempts) {
      journal.append({ type: "attempt", ...started });
      const restarted = abandoned.flatMap((made) => [
        ...made,
        { type: "restart" as const, arm: made[0]?.arm ?? "" },
      ]);
      for (const event of [...restarted, ...calls, ...toolResults, ...works, ...grades, ...smokes])
        journal.append({ ...event, attempt: started.attempt });
    }
    for (const [before, { usd, isWorstCase }] of merged.spends.entries()) {
      journal.append({ type: "hold", hold: before + 1, usd });
      if (!isWorstCase) journal.append({ type: "settle", hold: before + 1, usd });
    }
    if (merged.end) journal.append(merged.end);
  } finally {
    journal.close();
  }
  return { ...merged, folder, header };
}
