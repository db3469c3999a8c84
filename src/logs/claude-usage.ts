import { z } from "zod";
import { checkedUsage, combineUsage, listOf, NOTHING_USED, optional, text, tokens } from "./fields.ts";
import type { LogSink, RecordedUsage, RequestFacts } from "./types.ts";

const countsSchema = z.object({
  input_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  output_tokens: tokens,
  cache_creation: optional(
    z.object({ ephemeral_5m_input_tokens: tokens, ephemeral_1h_input_tokens: tokens }),
  ),
});

export const usageSchema = countsSchema.extend({
  speed: text,
  iterations: listOf(countsSchema.extend({ type: text, model: text })),
});

type Billing = Omit<RequestFacts, "ids">;

function billingOf(
  counts: z.infer<typeof countsSchema>,
  model: string | undefined,
  isFast: boolean,
): Billing {
  const hourWriteTokens = counts.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const shortWriteTokens = counts.cache_creation?.ephemeral_5m_input_tokens ?? 0;
  return {
    model,
    isFast,
    hourLong: hourWriteTokens + shortWriteTokens > 0 ? hourWriteTokens > 0 : undefined,
    usage: checkedUsage({
      // Anthropic's `input_tokens` leaves out what was cached.
      inputTokens: counts.input_tokens + counts.cache_read_input_tokens + counts.cache_creation_input_tokens,
      cacheReadTokens: counts.cache_read_input_tokens,
      cacheWriteTokens: counts.cache_creation_input_tokens,
      outputTokens: counts.output_tokens,
      hourWriteTokens,
    }),
  };
}

/**
 * The model calls behind one reply. The server can make several, such as an advisor's or a compaction's, which the
 * top-level counts leave out. The one that the conversation goes on from comes first.
 */
export function callsBehind(
  usage: z.infer<typeof usageSchema> | undefined,
  model: string | undefined,
): [Billing, ...Billing[]] {
  if (!usage) return [{ model, usage: undefined }];
  const { iterations, speed } = usage;
  const bill = (call: (typeof iterations)[number]): Billing =>
    billingOf(call, call.model ?? model, speed === "fast" && (call.model ?? model) === model);
  const messages = iterations.filter(({ type = "message" }) => type === "message");
  const own = messages.length > 1 ? messages.at(-1) : undefined;
  const others = iterations.filter((call) => (own ? call !== own : !messages.includes(call)));
  return [bill(own ?? usage), ...others.map(bill)];
}

export const modelUsageSchema = z.record(
  z.string(),
  z.object({
    inputTokens: tokens,
    cacheReadInputTokens: tokens,
    cacheCreationInputTokens: tokens,
    outputTokens: tokens,
  }),
);

export interface Reconciler {
  /** Adds a reply's usage, or with `sign` -1 takes back what a later line replaces. */
  add(billing: Billing, sign: 1 | -1): void;
  reconcile(
    modelUsage: z.infer<typeof modelUsageSchema>,
    id: string | undefined,
    atMs: number | undefined,
  ): void;
}

/** In `claude -p` output, only the `result` line has the real output counts and the subagents' usage. */
export function createReconciler(sink: LogSink): Reconciler {
  const byModel = new Map<string, { all: RecordedUsage; sinceResult: RecordedUsage }>();
  const bareName = (model = ""): string => model.replace(/\[\w+\]$/, "");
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
      for (const [model, counts] of Object.entries(modelUsage)) {
        const total = {
          ...NOTHING_USED,
          inputTokens: counts.inputTokens + counts.cacheReadInputTokens + counts.cacheCreationInputTokens,
          cacheReadTokens: counts.cacheReadInputTokens,
          cacheWriteTokens: counts.cacheCreationInputTokens,
          outputTokens: counts.outputTokens,
        };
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
