import { callTokens } from "../accounting/results/arm-trial.ts";
import { formatCount } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { oneLine } from "../core/text.ts";
import type { Grade, Smoke } from "../journal/events.ts";
import type { Attempt } from "../journal/record.ts";
import type { Strategy } from "../strategies/types.ts";
import type { RunContext } from "./context.ts";
import { gradeTurn } from "./step-grade.ts";
import { type ArmState, takeTurn } from "./turn.ts";

const outcomeOf = ({ passed, reason }: Grade | Smoke): string =>
  passed ? "pass" : `FAIL, ${oneLine(reason ?? "", 70)}`;

async function runArm(context: RunContext, attempt: Attempt, strategy: Strategy): Promise<void> {
  const { scenario, grader, tokenizer } = context;
  const arm = strategy.name;
  const label = `[trial ${attempt.trial}] ${arm}`;
  let state: ArmState = { repo: scenario.repo, said: [], history: [] };

  for (const [index, step] of scenario.steps.entries()) {
    const turn = await takeTurn(context, attempt, strategy, { index, id: step.id, task: step.task }, state);
    // A step that is already graded has its edit applied again, but its check is not run twice.
    const known = attempt.grades.find((grade) => grade.step === step.id && grade.arm === arm);
    const { grade: found, repo } = await gradeTurn(context, step, turn, state, known && (async () => known));
    const reply = turn.outcome.kind === "reply" ? turn.outcome.text : "";
    state = { repo, said: [...state.said, step.task, reply], history: turn.history };
    if (known) continue;

    const grade: Grade = { type: "grade", attempt: attempt.attempt, arm, step: step.id, ...found };
    context.append(grade);
    attempt.grades.push(grade);
    const calls = attempt.calls.filter((call) => call.step === step.id && call.arm === arm);
    const tokens = formatCount(sum(calls, (call) => callTokens(call, tokenizer)));
    context.notify(
      `${label} ${index + 1}/${scenario.steps.length} ${oneLine(step.id, 40)} (${tokens} tokens): ${outcomeOf(grade)}`,
    );
  }

  if (!scenario.smoke || attempt.smokes.some((smoke) => smoke.arm === arm)) return;
  const { passed, reason, output } = await grader.runCheck(scenario.smoke, state.repo);
  const smoke: Smoke = { type: "smoke", attempt: attempt.attempt, arm, passed, reason, output };
  context.append(smoke);
  attempt.smokes.push(smoke);
  context.notify(`${label} smoke test: ${outcomeOf(smoke)}`);
}

/** Puts every arm through the scenario, filling in what `attempt` lacks. The order of the arms rotates by trial. */
export async function runTrial(context: RunContext, attempt: Attempt): Promise<void> {
  const { strategies } = context;
  const first = (attempt.trial - 1) % strategies.length;
  for (const strategy of [...strategies.slice(first), ...strategies.slice(0, first)]) {
    await runArm(context, attempt, strategy);
  }
}
