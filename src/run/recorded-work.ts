import { type Agent, NO_REPLY } from "../agents/agent.ts";
import { StoppedError } from "../core/errors.ts";
import { PLAIN_TEXT } from "../core/file-text.ts";
import type { Work } from "../journal/events.ts";
import { type Attempt, restartArm } from "../journal/record.ts";
import { type Repo, repoOf } from "../repo/snapshot.ts";
import { deletedPaths, editedFiles } from "../scenarios/changes.ts";
import type { RunContext } from "./context.ts";

// An outside program or add-on may never send the same prompts twice, so it cannot be played against its journal as a
// built-in agent can. What it did in each step is a fact in the journal instead.

const changesBetween = (before: Repo, after: Repo): Work["files"] => [
  ...editedFiles(before, after).map(({ path, text }) => ({ path, text })),
  ...deletedPaths(before, after).map((path) => ({ path, text: null })),
];

function withChanges(repo: Repo, files: Work["files"]): Repo {
  const changed = files.flatMap(({ path, text }) =>
    text === null ? [] : [{ format: PLAIN_TEXT, ...repo.get(path), path, text }],
  );
  const kept = [...repo.values()].filter(({ path }) => !files.some((file) => file.path === path));
  return files.length === 0 ? repo : repoOf([...kept, ...changed]);
}

function playback(works: readonly Work[]): Agent {
  return {
    async work({ id }, workspace, gateway) {
      const { files, lastCall, filesSent, hitRequestLimit, failure } = works.find(
        ({ step }) => step === id,
      ) as Work;
      const exchanges = await gateway.repeatRecorded();
      workspace.repo = withChanges(workspace.repo, files);
      return { outcome: exchanges[lastCall ?? -1]?.outcome ?? NO_REPLY, filesSent, hitRequestLimit, failure };
    },
  };
}

/** The arm as it was recorded, if all of its steps were. Otherwise the program, which starts from the first step. */
export async function recordedOrLive(
  context: RunContext,
  attempt: Attempt,
  arm: string,
  open: (() => Promise<Agent>) | undefined,
): Promise<Agent> {
  const ofArm = <Line extends { arm: string }>(lines: readonly Line[] = []): Line[] =>
    lines.filter((line) => line.arm === arm);
  const recorded = [attempt, context.responder.recording?.(attempt.trial)]
    .map((each) => ofArm(each?.works))
    .find((works) => context.scenario.steps.every(({ id }) => works.some(({ step }) => step === id)));
  if (recorded) return playback(recorded);
  if (!open)
    throw new StoppedError(
      `The saved run has no finished arm ${arm} in trial ${attempt.trial}. Replay the scenario, strategies and trials that it ran.`,
    );
  if (ofArm(attempt.calls).length + ofArm(attempt.works).length > 0) {
    context.append({ type: "restart", attempt: attempt.attempt, arm });
    restartArm(attempt, arm);
    context.notify(
      `[trial ${attempt.trial}] ${arm} starts again from its first step, as a program or add-on cannot go on midway. Its earlier calls stay in the journal, and out of the figures.`,
    );
  }
  return open();
}

/** Journals what the agent does in each step, unless that is there already. */
export function journalled(agent: Agent, { append }: RunContext, attempt: Attempt, arm: string): Agent {
  return {
    ...agent,
    async work(task, workspace, gateway) {
      const ending = await agent.work(task, workspace, gateway);
      const inStep = (line: { arm: string; step: string }): boolean =>
        line.arm === arm && line.step === task.id;
      if (attempt.works.some(inStep)) return ending;
      const { outcome, filesSent, ...marks } = ending;
      const calls = attempt.calls.filter(inStep);
      const last =
        outcome.kind === "overflow"
          ? calls.findLast((call) => call.outcome.kind === "overflow")
          : (calls.find((call) => call.outcome === outcome) ??
            calls.findLast(({ purpose }) => purpose === "step"));
      const files = changesBetween(workspace.original, workspace.repo);
      const work: Work = {
        type: "work",
        attempt: attempt.attempt,
        arm,
        step: task.id,
        files,
        lastCall: last?.index,
        filesSent: [...filesSent],
        ...marks,
      };
      append(work);
      attempt.works.push(work);
      return ending;
    },
  };
}
