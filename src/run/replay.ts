import { type Agent, NO_REPLY } from "../agents/agent.ts";
import { messagesOf } from "../conversation/exchange.ts";
import { replyOf } from "../conversation/reply.ts";
import { InputError, StoppedError } from "../core/errors.ts";
import { RELEASE } from "../core/release.ts";
import type { Call, Grade, ToolResult } from "../journal/events.ts";
import type { Attempt, RunRecord } from "../journal/record.ts";
import type { Scenario, Step } from "../scenarios/scenario.ts";
import { ONE_SHOT } from "../strategies/recipe.ts";
import type { Strategy } from "../strategies/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { RunContext } from "./context.ts";

/** The first journals do not hold a step's task but in its request. */
const wasAsked = ({ secrets }: Scenario, { task }: Step, grade: Grade, calls: readonly Call[]): boolean =>
  grade.task
    ? secrets.masked(grade.task) === task
    : calls.some(
        (call) =>
          call.outcome.kind === "overflow" ||
          messagesOf(call).some(({ content }) => secrets.masked(content).includes(task)),
      );

/** The replies were given on that repo, and under those strategies. */
export function requireReplayable(
  saved: RunRecord,
  scenario: Scenario,
  strategies: readonly Strategy[],
): void {
  const { header } = saved;
  const strategy = strategies.find(({ name, recipe }) =>
    header.strategies.some((old) => old.name === name && old.recipe !== recipe),
  );
  const changed =
    (strategy && !saved.strategyFailed && `the strategy ${strategy.name}`) ||
    // Another release may have left out other files, which changes the hash of the same repo.
    (header.release === RELEASE && scenario.repoHash !== header.scenario.repoHash && "the scenario's repo");
  if (changed)
    throw new InputError(
      `Cannot replay: ${changed} has changed, so the prompt differs from the recorded one. Restore it, or start a new run.`,
    );
}

/** The journal holds what tools gave and not the files, so the calls that changed some are made again. */
async function redoChanges(
  calls: readonly Call[],
  ran: readonly ToolResult[],
  workspace: Workspace,
): Promise<void> {
  const { runTool, toolboxFor } = await import("../agents/tools/toolbox.ts");
  const toolbox = toolboxFor(workspace);
  for (const { index, position } of ran) {
    const made = calls[index];
    if (made?.outcome.kind !== "reply" || made.outcome.finish === "length") continue;
    const call = replyOf(made)?.calls?.[position];
    if (call && toolbox.tools.get(call.name)?.changesFiles) await runTool(toolbox, call, workspace);
  }
}

/** A built-in agent's arm as it was recorded. No prompt is built, so it does not matter which release made them. */
export function replayedAgent(
  { responder, scenario }: RunContext,
  { trial }: Attempt,
  { name, agent }: Strategy,
): Agent {
  const { grades = [], toolResults = [], calls: recorded = [] } = responder.recording?.(trial) ?? {};
  return {
    editsInReply: agent === ONE_SHOT,
    async work({ id }, workspace, gateway) {
      const inStep = ({ arm, step }: { arm: string; step: string }): boolean => arm === name && step === id;
      const grade = grades.find(inStep);
      if (!grade)
        throw new StoppedError(
          `The saved run has no reply for trial ${trial}, ${name}, step ${id}. Replay the scenario, strategies and trials that it ran.`,
        );
      if (
        !wasAsked(
          scenario,
          scenario.steps.find((step) => step.id === id) as Step,
          grade,
          recorded.filter(inStep),
        )
      )
        throw new StoppedError(
          `The prompt differs from the recorded one at step ${id}: its task has changed. Restore it, or start a new run.`,
        );
      const calls = await gateway.repeatRecorded();
      if (agent !== ONE_SHOT) await redoChanges(calls, toolResults.filter(inStep), workspace);
      const { filesSent, hitRequestLimit } = grade;
      const last = calls.at(-1);
      const outcome = last?.outcome ?? NO_REPLY;
      const text = hitRequestLimit && last ? replyOf(last)?.content : undefined;
      return {
        outcome: outcome.kind === "reply" ? { ...outcome, text: text ?? outcome.text } : outcome,
        filesSent,
        hitRequestLimit,
      };
    },
  };
}
