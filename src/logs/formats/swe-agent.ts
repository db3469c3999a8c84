import { z } from "zod";
import { parseJson } from "../../core/parse-json.ts";
import { hashText } from "../../core/text.ts";
import { anything, listOf, optional, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage } from "./plain-fields.ts";
import type { LogFormat, LogSink } from "./reader.ts";

const callSchema = z.object({ function: z.object({ name: z.string(), arguments: anything }) });

const trajectorySchema = z.object({
  trajectory: z.array(z.unknown()),
  history: listOf(z.object({ tool_calls: listOf(callSchema) })),
  info: z.object({
    model_stats: z.object({
      tokens_sent: tokens,
      tokens_received: tokens,
      api_calls: tokens,
      instance_cost: optional(z.number().positive()),
    }),
  }),
  replay_config: optional(
    z.preprocess(
      (config) => (typeof config === "string" ? parseJson(config) : config),
      z.object({ agent: z.object({ model: z.object({ name: z.string() }) }) }),
    ),
  ),
});

/** A trajectory holds its usage as one total, with no cached counts. */
function readTrajectory(value: unknown, sink: LogSink): void {
  const parsed = trajectorySchema.safeParse(value).data;
  const stats = parsed?.info.model_stats;
  const usage =
    stats && checkedUsage({ inputTokens: stats.tokens_sent, outputTokens: stats.tokens_received });
  if (!parsed || !usage) return;
  sink.bill({
    ids: [hashText(argumentsOf(value))],
    model: parsed.replay_config?.agent.model.name,
    usage,
    atMs: undefined,
    sums: stats.api_calls,
    reportedUsd: stats.instance_cost,
    calls: parsed.history
      .flatMap((message) => message.tool_calls)
      .map(({ function: call }) => ({ id: "", name: call.name, arguments: argumentsOf(call.arguments) })),
  });
}

export const sweAgent: LogFormat = {
  name: "swe-agent",
  recognizes: (value) => trajectorySchema.safeParse(value).success,
  open: (sink) => ({ read: (value) => readTrajectory(value, sink) }),
};
