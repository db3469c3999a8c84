import { callTokens } from "../accounting/results/arm-trial.ts";
import type { Agent } from "../agents/agent.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { oneLine, plural } from "../core/text.ts";
import { openGateway } from "../gateway/gateway.ts";
import type { Grade, Smoke } from "../journal/events.ts";
import type { Attempt } from "../journal/record.ts";
import { startOf } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";
import { workspaceOf } from "./arm-workspace.ts";
import type { RunContext } from "./context.ts";
import { openAgent } from "./open-agent.ts";
import { perturbation, UNPERTURBED } from "./perturb.ts";
import { gradeStep } from "./step-grade.ts";

const outcomeOf = ({ passed, reason }: Grade | Smoke): string =>
  passed ? "pass" : `FAIL, ${oneLine(reason ?? "", 70)}`;

async function playSteps(context: RunContext, attempt: Attempt, arm: string, agent: Agent): Promise<void> {
  const { scenario, grader, tokenizer } = context;
  const label = `[trial ${attempt.trial}] ${arm}`;
  const { editsInReply = false } = agent;
  const gatewayFor = openGateway(context, attempt, arm);
  const said: string[] = [];
  const { perturb, seed } = context.header.settings;
  const varied = perturb && attempt.trial > 1 ? perturbation(seed + attempt.trial - 1) : UNPERTURBED;
  let { repo } = scenario;

  for (const [index, step] of scenario.steps.entries()) {
    repo = varied.repo(startOf(scenario, step, repo));
    const workspace = workspaceOf(context, step, repo);
    const ending = await agent.work(
      {
        id: step.id,
        text: varied.task(step.task),
        kind: step.key.check.kind === "equals" ? "question" : "edit",
      },
      workspace,
      gatewayFor(step.id, workspace),
    );
    const calls = attempt.calls.filter((call) => call.step === step.id && call.arm === arm);
    const requests = calls.filter(({ purpose }) => purpose === "step");
    const failedSteps = attempt.grades
      .filter((grade) => grade.arm === arm && !grade.passed)
      .map((grade) => grade.step);
    const work = {
      ...ending,
      before: repo,
      after: workspace.repo,
      editsInReply,
      requests,
      said,
      failedSteps,
    };
    // A step that is already graded has its edit applied again, but its check is not run twice.
    const known = attempt.grades.find((grade) => grade.step === step.id && grade.arm === arm);
    const graded = await gradeStep(context, step, work, known && (async () => known));
    repo = graded.repo;
    said.push(step.task, ending.outcome.kind === "reply" ? ending.outcome.text : "");
    if (known) continue;

    const grade: Grade = {
      type: "grade",
      attempt: attempt.attempt,
      arm,
      step: step.id,
      task: step.task,
      ...graded.grade,
    };
    context.append(grade);
    attempt.grades.push(grade);
    const tokens = `${formatCount(sum(calls, (call) => callTokens(call, tokenizer)))} tokens`;
    const spent = editsInReply ? tokens : `${plural(calls.length, "request")}, ${tokens}`;
    const { purse } = context;
    const money = purse ? `; ${formatUsd(purse.spentUsd())} of ${formatUsd(purse.maxUsd)} spent` : "";
    context.notify(
      `${label} ${index + 1}/${scenario.steps.length} ${oneLine(step.id, 40)} (${spent}${money}): ${outcomeOf(scenario.secrets.masked(grade))}`,
    );
  }

  if (!scenario.smoke || attempt.smokes.some((smoke) => smoke.arm === arm)) return;
  const { passed, reason, output } = await grader.runCheck(scenario.smoke, repo);
  const smoke: Smoke = { type: "smoke", attempt: attempt.attempt, arm, passed, reason, output };
  context.append(smoke);
  attempt.smokes.push(smoke);
  context.notify(`${label} smoke test: ${outcomeOf(smoke)}`);
}

/** Puts one strategy through the scenario, filling in what `attempt` lacks. */
export async function runArm(context: RunContext, attempt: Attempt, strategy: Strategy): Promise<void> {
  const agent = await openAgent(context, attempt, strategy);
  await playSteps(context, attempt, strategy.name, agent).finally(agent.close);
}
