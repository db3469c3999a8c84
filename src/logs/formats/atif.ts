import { z } from "zod";
import { anything, flag, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, idsByTime, textOf } from "./plain-fields.ts";
import type { LogFormat, LogSink, RecordedUsage } from "./reader.ts";
import { createThread, type Thread } from "./thread.ts";

const metricsSchema = z.object({
  prompt_tokens: tokens,
  cached_tokens: tokens,
  completion_tokens: tokens,
  extra: optional(z.object({ cache_creation_input_tokens: tokens })),
});

const stepSchema = z.object({
  source: text,
  timestamp: timeMs,
  model_name: text,
  message: anything,
  is_copied_context: flag,
  tool_calls: listOf(z.object({ tool_call_id: text, function_name: text, arguments: anything })),
  observation: optional(z.object({ results: listOf(z.object({ source_call_id: text, content: anything })) })),
  metrics: optional(metricsSchema),
  extra: optional(z.object({ context_management: z.object({ boundary: text }) })),
});

const signature = z.object({ schema_version: z.string().startsWith("ATIF-"), steps: z.array(z.unknown()) });

const trajectorySchema = z.object({
  session_id: text,
  agent: optional(z.object({ model_name: text })),
  steps: listOf(stepSchema),
  subagent_trajectories: listOf(z.unknown()),
  final_metrics: optional(
    z.object({ total_prompt_tokens: tokens, total_cached_tokens: tokens, total_completion_tokens: tokens }),
  ),
});

type Step = z.infer<typeof stepSchema>;

const usageOf = ({ metrics }: Step): RecordedUsage | undefined =>
  metrics &&
  checkedUsage({
    inputTokens: metrics.prompt_tokens,
    cacheReadTokens: metrics.cached_tokens,
    cacheWriteTokens: metrics.extra?.cache_creation_input_tokens ?? 0,
    outputTokens: metrics.completion_tokens,
  });

function addStep(step: Step, defaultModel: string | undefined, thread: Thread, sink: LogSink): void {
  const { source, timestamp, tool_calls: calls } = step;
  const said = textOf(step.message, sink);
  if (step.extra?.context_management.boundary === "replace") thread.cut();
  if (source !== "agent") {
    if (source !== "user" && source !== "system") sink.passOver("step from an unknown source");
    thread.say(source === "user" ? "task" : "note", said, timestamp);
    return;
  }
  if (!step.is_copied_context) {
    const usage = usageOf(step);
    thread.request(
      { ids: idsByTime(timestamp, usage), model: step.model_name ?? defaultModel, usage },
      timestamp,
    );
  }
  thread.reply(said);
  for (const call of calls)
    thread.call(call.tool_call_id, call.function_name ?? "tool", argumentsOf(call.arguments));
  for (const { source_call_id: id = calls[0]?.tool_call_id, content } of step.observation?.results ?? []) {
    if (calls.length === 0) thread.call(id, "tool", "");
    thread.result(id, textOf(content, sink));
  }
}

function readTrajectory(value: unknown, name: string, sink: LogSink): void {
  const trajectory = trajectorySchema.safeParse(value).data;
  if (!trajectory) return;
  const { steps, agent, final_metrics: final } = trajectory;
  if (name === "") sink.describe({ id: trajectory.session_id });
  // The final metrics repeat the steps', and a continuation's hold other files too. They count only on their own.
  const total =
    final &&
    !steps.some((step) => step.is_copied_context || usageOf(step)) &&
    checkedUsage({
      inputTokens: final.total_prompt_tokens,
      cacheReadTokens: final.total_cached_tokens,
      outputTokens: final.total_completion_tokens,
    });
  if (total) {
    const replies = steps.filter(({ source }) => source === "agent");
    const [atMs, model] = [replies[0]?.timestamp, agent?.model_name ?? replies[0]?.model_name];
    sink.bill({ ids: idsByTime(atMs, total), model, usage: total, atMs, sums: replies.length });
    return;
  }
  const thread = createThread(name, sink);
  for (const step of steps) addStep(step, agent?.model_name, thread, sink);
  thread.cut();
  for (const [index, child] of trajectory.subagent_trajectories.entries())
    readTrajectory(child, `${name}/${index}`, sink);
}

/** Harbor's Agent Trajectory Interchange Format. */
export const atif: LogFormat = {
  name: "atif",
  recognizes: (value) => signature.safeParse(value).success,
  open: (sink) => ({ read: (value) => readTrajectory(value, "", sink) }),
};
