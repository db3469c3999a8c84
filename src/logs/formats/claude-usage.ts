import {
  asList,
  asText,
  asTokens,
  asUsd,
  checkedUsage,
  combineUsage,
  isFields,
  NOTHING_USED,
} from "./plain-fields.ts";
import type { LogSink, RecordedUsage, RequestFacts } from "./reader.ts";

/** The counts of one model call. */
interface Call {
  readonly type: string | undefined;
  readonly model: string | undefined;
  readonly hourLong: boolean | undefined;
  readonly usage: RecordedUsage | undefined;
}

export interface LoggedUsage {
  readonly overall: Call;
  readonly isFast: boolean;
  readonly isUsOnly: boolean;
  readonly iterations: readonly Call[];
}

const FALLBACK = "fallback_message";

type Billing = Omit<RequestFacts, "ids">;

/** The writes for an hour, where the log splits any writes by lifetime. */
function hourWritesOf(split: unknown): number | undefined {
  if (!isFields(split)) return undefined;
  const hour = asTokens(split.ephemeral_1h_input_tokens);
  const short = asTokens(split.ephemeral_5m_input_tokens);
  return hour !== undefined && short !== undefined && hour + short > 0 ? hour : undefined;
}

/** One count that is no count spoils the others. */
function readCall(counts: unknown): Call | undefined {
  if (!isFields(counts)) return undefined;
  const freshTokens = asTokens(counts.input_tokens);
  const cacheReadTokens = asTokens(counts.cache_read_input_tokens);
  const cacheWriteTokens = asTokens(counts.cache_creation_input_tokens);
  const outputTokens = asTokens(counts.output_tokens);
  if (freshTokens === undefined || outputTokens === undefined) return undefined;
  if (cacheReadTokens === undefined || cacheWriteTokens === undefined) return undefined;
  const hourWrites = hourWritesOf(counts.cache_creation);
  return {
    type: asText(counts.type),
    model: asText(counts.model),
    hourLong: hourWrites === undefined ? undefined : hourWrites > 0,
    usage: checkedUsage({
      // Anthropic's `input_tokens` leaves out what was cached.
      inputTokens: freshTokens + cacheReadTokens + cacheWriteTokens,
      cacheReadTokens,
      cacheWriteTokens,
      outputTokens,
      hourWriteTokens: hourWrites ?? 0,
    }),
  };
}

export function readUsage(value: unknown): LoggedUsage | undefined {
  if (!isFields(value)) return undefined;
  const overall = readCall(value);
  const [isFast, isUsOnly] = [value.speed === "fast", value.inference_geo === "us"];
  return overall && { overall, isFast, isUsOnly, iterations: asList(value.iterations, readCall) };
}

/**
 * The model calls behind one reply. The server can make several, such as an advisor's or a compaction's, which the
 * top-level counts leave out. The one that the conversation goes on from comes first.
 */
export function callsBehind(
  logged: LoggedUsage | undefined,
  model: string | undefined,
): [Billing, ...Billing[]] {
  if (!logged) return [{ model, usage: undefined }];
  const { overall, iterations, isFast, isUsOnly } = logged;
  const bill = ({ hourLong, usage }: Call, called = model): Billing => ({
    model: called,
    tier: isFast && called === model ? "fast" : undefined,
    isUsOnly,
    hourLong,
    usage,
  });
  const attempts = iterations.filter(({ type = "message" }) => type === "message" || type === FALLBACK);
  const own = attempts.length > 1 ? attempts.at(-1) : undefined;
  // An attempt that is declined before any output, and handed to a fallback model, is free.
  const isFree = (call: Call): boolean =>
    !call.usage?.outputTokens &&
    attempts.includes(call) &&
    attempts[attempts.indexOf(call) + 1]?.type === FALLBACK;
  const others = iterations.filter((call) =>
    own ? call !== own && !isFree(call) : !attempts.includes(call),
  );
  return [bill(own ?? overall, own?.model), ...others.map((call) => bill(call, call.model))];
}

/** A process's totals for each model, with the client's own figure for their cost. */
export type ModelUsage = readonly (readonly [model: string, total: RecordedUsage, usd: number | undefined])[];

export function readModelUsage(value: unknown): ModelUsage | undefined {
  if (!isFields(value)) return undefined;
  return asList(Object.keys(value), (model) => {
    const counts = value[model as string];
    const call = readCall(
      isFields(counts) && {
        input_tokens: counts.inputTokens,
        cache_read_input_tokens: counts.cacheReadInputTokens,
        cache_creation_input_tokens: counts.cacheCreationInputTokens,
        output_tokens: counts.outputTokens,
      },
    );
    const usd = isFields(counts) ? asUsd(counts.costUSD) : undefined;
    return call && ([model as string, call.usage ?? NOTHING_USED, usd] as const);
  });
}

/** Without the window's size, as in `claude-opus-4-6[1m]`. */
export const bareName = (model = ""): string => model.replace(/\[\w+\]$/, "");

export function reportCosts(modelUsage: ModelUsage, sink: LogSink): void {
  const seen = new Set<string>();
  for (const [model, usage, usd] of modelUsage) {
    if (usd === undefined) continue;
    sink.cost(bareName(model), { usage, usd }, !seen.has(bareName(model)));
    seen.add(bareName(model));
  }
}

export interface Reconciler {
  /** Adds a reply's usage, or with `sign` -1 takes back what a later line replaces. */
  add(billing: Billing, sign: 1 | -1): void;
  reconcile(modelUsage: ModelUsage, id: string | undefined, atMs: number | undefined): void;
}

/** In `claude -p` output, only the `result` line has the real output counts and the subagents' usage. */
export function createReconciler(sink: LogSink): Reconciler {
  const byModel = new Map<string, { all: RecordedUsage; sinceResult: RecordedUsage }>();
  const seen = (model: string | undefined) =>
    byModel.get(bareName(model)) ?? { all: NOTHING_USED, sinceResult: NOTHING_USED };

  return {
    add({ model, usage = NOTHING_USED }, sign) {
      const { all, sinceResult } = seen(model);
      byModel.set(bareName(model), {
        all: combineUsage(all, usage, sign),
        sinceResult: combineUsage(sinceResult, usage, sign),
      });
    },
    reconcile(modelUsage, id, atMs) {
      for (const [model, total] of modelUsage) {
        const { all, sinceResult } = seen(model);
        // One process repeats its earlier counts in each result; the next process starts from nothing.
        const usage = checkedUsage(
          combineUsage(total, total.inputTokens >= all.inputTokens ? all : sinceResult, -1),
        );
        byModel.set(bareName(model), {
          all: combineUsage(all, usage ?? NOTHING_USED, 1),
          sinceResult: NOTHING_USED,
        });
        const ids = id ? [`${id}:${model}:${total.inputTokens}:${total.outputTokens}`] : [];
        if (usage) sink.bill({ ids, model, usage, atMs, sums: 0 });
      }
    },
  };
}
