import { addBills, hasUnknownCache, type Usage } from "../accounting/prices/charge.ts";
import { loadPriceBook } from "../accounting/prices/price-book.ts";
import { describePrice } from "../accounting/prices/resolve.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { DEFAULT_SETTINGS } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { findLogs, type LogFile, usualFolders } from "../logs/find-logs.ts";
import { readLog } from "../logs/read-log.ts";
import { UNKNOWN_MODEL } from "./account.ts";
import { createCounter } from "./counter.ts";
import { DEFAULT_SUMMARY_TOKENS, DEFAULT_WHAT_IFS } from "./defaults.ts";
import { notesOn } from "./notes.ts";
import { type AnalyzeOptions, checkOptions, loadHistory, parseSince } from "./options.ts";
import { type LogOutcome, outcomeOf } from "./outcome.ts";
import { FALLBACK_PRICE, loggedPricing, namedPricing } from "./pricing.ts";
import { type Batch, type Replay, type ReplayedLog, replayLog } from "./replay-log.ts";
import { createSpendingBook } from "./spending.ts";
import type { Analysis, Session } from "./types.ts";

export type { AnalyzeOptions };

type Skipped = Analysis["skipped"][number];

const BEFORE_SINCE = "older than --since";
const MAX_NAMED_FILES = 10;

const usageOf = ({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }: Usage): Usage => ({
  inputTokens,
  cacheReadTokens,
  cacheWriteTokens,
  outputTokens,
});

function sessionOf(
  source: string,
  format: string,
  passedOver: ReadonlyMap<string, number>,
  log: ReplayedLog,
): Session {
  const { account, simulated } = log;
  const { fit, whatIf, pricedRequests } = log.outcomes[0] as LogOutcome;
  const [busiest] = [...account.inputByModel].sort(([, a], [, b]) => b - a);
  return {
    source,
    format,
    model: busiest?.[0] ?? UNKNOWN_MODEL,
    requests: account.requests,
    unpricedRequests: account.requests - pricedRequests,
    recorded: account.recorded ? usageOf(account.recorded) : null,
    recordedUsd: account.recorded && pricedRequests > 0 ? account.recorded.withCacheUsd : null,
    simulated: usageOf(simulated),
    simulatedUsd: pricedRequests > 0 ? simulated.withCacheUsd : null,
    placeholderOutputs: account.placeholderOutputs,
    fit,
    whatIf,
    cacheBreaks: account.cacheBreaks,
    passedOver: Object.fromEntries(passedOver),
  };
}

async function readAll(files: readonly LogFile[], batch: Batch, onProgress: AnalyzeOptions["onProgress"]) {
  const counted: {
    source: string;
    format: string;
    passedOver: ReadonlyMap<string, number>;
    replay: Replay;
  }[] = [];
  const skipped: Skipped[] = [];
  const totalBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  let doneBytes = 0;
  let copiedRequests = 0;
  for (const file of files) {
    const { path: source } = file;
    const replay = replayLog(source, file.modifiedMs, batch);
    const startBytes = doneBytes;
    const progress = (bytes: number): void => {
      doneBytes += bytes;
      onProgress?.(Math.min(doneBytes, totalBytes), totalBytes);
    };
    const isOld = batch.sinceMs !== undefined && file.modifiedMs < batch.sinceMs;
    const read = isOld ? { skipped: BEFORE_SINCE } : await readLog(file, { stretch: replay.add, progress });
    progress(startBytes + file.bytes - doneBytes);
    replay.close();
    const log = replay.result();
    copiedRequests += log.copiedRequests;
    if ("skipped" in read) skipped.push({ source, reason: read.skipped });
    else if (log.account.requests > 0) counted.push({ source, ...read, replay });
    else if (log.earlierRequests > 0) skipped.push({ source, reason: BEFORE_SINCE });
    else
      skipped.push({
        source,
        reason: log.copiedRequests > 0 ? "all of its requests are in another log" : "no request in it",
      });
  }
  const logs = counted.map(({ source, format, passedOver, replay }) => {
    const log = replay.result();
    return { ...log, session: sessionOf(source, format, passedOver, log) };
  });
  return { logs, skipped, copiedRequests };
}

function nothingFound(paths: readonly string[], skipped: readonly Skipped[]): InputError {
  const named = skipped.slice(0, MAX_NAMED_FILES).map(({ source, reason }) => `\n  ${source}: ${reason}`);
  const more = skipped.length > MAX_NAMED_FILES ? `\n  and ${skipped.length - MAX_NAMED_FILES} more` : "";
  return new InputError(
    `Found no agent log in ${(paths.length > 0 ? paths : usualFolders()).join(", ")}.${named.join("")}${more}\n` +
      "Give files or folders of Claude Code, Codex or mini-swe-agent logs, or JSON arrays of chat messages.",
  );
}

/** What agent logs cost, where the money went, and what other history strategies would have cost. Only reads. */
export async function analyzeLogs(options: AnalyzeOptions = {}): Promise<Analysis> {
  checkOptions(options);
  const { paths = [], summaryTokens = DEFAULT_SUMMARY_TOKENS } = options;
  const sinceMs = options.since === undefined ? undefined : parseSince(options.since);
  const strategies = await Promise.all(
    [...new Set(options.strategy?.length ? options.strategy : DEFAULT_WHAT_IFS)].map(loadHistory),
  );
  const book = await loadPriceBook(options.prices);
  const priceNames = [...new Set(options.price)];
  const ownPricing = loggedPricing(book);
  const [primary = ownPricing, ...others] = priceNames.map((name) => namedPricing(book, name));
  const found = findLogs(paths);
  const tokenizer = await loadTokenizer(DEFAULT_SETTINGS.encoding);

  const batch: Batch = {
    strategies,
    ownPricing,
    pricings: [primary, ...others],
    counter: createCounter(tokenizer.count),
    summaryTokens,
    sinceMs,
    seenIds: new Map(),
    spending: createSpendingBook(options.showText ?? false),
    cards: new Set(),
    unpricedModels: new Set(),
  };
  const { logs, copiedRequests, ...read } = await readAll(found.files, batch, options.onProgress);
  const skipped = [...found.skipped, ...read.skipped];
  if (logs.length === 0 && !skipped.some(({ reason }) => reason === BEFORE_SINCE))
    throw nothingFound(paths, skipped);

  const sessions = logs.map(({ session }) => session);
  const recorded = logs.flatMap(({ account }) => account.recorded ?? []);
  const outcomeAt = (price: number, group = logs) =>
    outcomeOf(group.flatMap(({ outcomes }) => outcomes[price] ?? []));
  const isAssumed = priceNames.length === 0 && sessions.some(({ model }) => model === UNKNOWN_MODEL);
  return {
    schemaVersion: 1,
    prices: [...new Set([...batch.cards].map(describePrice))],
    pricedAs: priceNames[0] ?? null,
    requests: sessions.reduce((sum, { requests }) => sum + requests, 0),
    recorded: recorded.length > 0 ? recorded.reduce(addBills) : null,
    ...batch.spending.totals(),
    cacheBreaks: sessions.flatMap(({ cacheBreaks }) => cacheBreaks).sort((a, b) => b.usd - a.usd),
    summaryTokens,
    ...outcomeAt(0),
    byFormat: [...new Set(sessions.map(({ format }) => format))].sort().map((format) => ({
      format,
      ...outcomeAt(
        0,
        logs.filter(({ session }) => session.format === format),
      ),
    })),
    otherPrices: priceNames.slice(1).map((price, index) => ({ price, ...outcomeAt(index + 1) })),
    sessions,
    skipped,
    notes: notesOn({
      sessions,
      copiedRequests,
      unpricedModels: [...batch.unpricedModels],
      unknownCaches: [...new Set([...batch.cards].filter(hasUnknownCache).map(({ name }) => name))],
      assumedPrice: isAssumed ? FALLBACK_PRICE : undefined,
    }),
  };
}
