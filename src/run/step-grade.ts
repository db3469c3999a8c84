import { createTwoFilesPatch } from "diff";
import type { Ending } from "../agents/agent.ts";
import { type Exchange, followRequests, type Reply } from "../conversation/exchange.ts";
import { type Message, shows } from "../conversation/messages.ts";
import { withoutThinking } from "../conversation/thinking.ts";
import { formatCount } from "../core/format.ts";
import type { Grade } from "../journal/events.ts";
import type { Repo } from "../repo/snapshot.ts";
import { deletedPaths, editedFiles } from "../scenarios/changes.ts";
import type { Graded, RunCheck } from "../scenarios/grader.ts";
import { type AnswerKey, type Step, unmeetableNeeds } from "../scenarios/scenario.ts";
import type { RunContext } from "./context.ts";
import { blockersOf, type Changes } from "./knock-on.ts";

const MAX_DIFF_EDITS = 2000;
/** Engines stop a few tokens short of the window's very end. */
const WINDOW_SLACK_TOKENS = 8;

const FINISH_NOTES: Readonly<Record<Reply["finish"], string>> = {
  stop: "",
  length: "",
  blocked: " (the provider blocked the reply)",
  aborted: " (the server gave up on its model's output, which repeated itself or could not be parsed)",
};

const cutOffReason = ({ outputLimit }: Reply, maxOutputTokens: number): string =>
  `the reply was cut off at the length limit of ${formatCount(outputLimit ?? maxOutputTokens)} tokens, which counts reasoning too. ` +
  (outputLimit
    ? "The provider allows no more, whatever --max-output-tokens says"
    : "Raise --max-output-tokens");

/** A value that the cut may have shortened, or a remark on the way to one, is no answer. */
const hasWholeAnswerLine = (text: string): boolean =>
  /\banswer\W{0,3}:[^\n]{0,500}?\w[^\n]{0,500}\n/i.test(withoutThinking(text));

function diffOf(before: Repo, after: Repo): string {
  const deleted = deletedPaths(before, after).map((path) => ({ path, text: "" }));
  return [...editedFiles(before, after), ...deleted]
    .map(({ path, text }) => {
      const old = before.get(path)?.text ?? "";
      const patch = createTwoFilesPatch(
        `a/${path}`,
        after.has(path) ? `b/${path}` : "/dev/null",
        old,
        text,
        undefined,
        undefined,
        {
          maxEditLength: MAX_DIFF_EDITS,
        },
      );
      return patch?.replace(/^=+\n/, "") ?? `${path} changed too much to show\n`;
    })
    .join("");
}

/** A prompt that leaves no room to answer has overflowed as surely as one that was refused. */
function ranOutOfWindow(
  { finish, inputTokens = 0, outputTokens = 0 }: Reply,
  { responder, header }: RunContext,
): boolean {
  const { contextWindow = Number.POSITIVE_INFINITY } = responder.backend;
  const isShort = finish === "length" && outputTokens < header.settings.maxOutputTokens;
  return isShort && inputTokens + outputTokens >= contextWindow - WINDOW_SLACK_TOKENS;
}

/** The needs that were missing from the step's request that lacked the fewest. */
function neverHeld({ needs }: AnswerKey, requests: readonly Exchange[]): string[] {
  const follow = followRequests();
  const holding = (need: string, messages: readonly Message[]): number =>
    messages.filter((message) => shows(message, need)).length;
  let copies = needs.map(() => 0);
  let fewest = [...needs];
  for (const request of requests) {
    const { added, removed } = follow(request);
    copies = needs.map((need, at) => (copies[at] ?? 0) + holding(need, added) - holding(need, removed));
    const missing = needs.filter((_, at) => copies[at] === 0);
    if (missing.length < fewest.length) fewest = missing;
  }
  return fewest;
}

/** What an agent did in one step. */
export interface Work extends Ending, Changes {
  readonly requests: readonly Exchange[];
  /** Every earlier task and reply, whatever the history has kept. */
  readonly said: readonly string[];
}

async function judge(
  { grader }: RunContext,
  step: Step,
  { text, finish }: Reply,
  work: Work,
  runCheck: RunCheck,
): Promise<Graded> {
  const { check } = step.key;
  const refuse = (reason: string): Graded => ({ passed: false, reason, output: "", repo: work.after });
  if (work.failure) return refuse(work.failure);
  const isCutShort = text !== "" && (finish === "length" || finish === "aborted");
  if (work.editsInReply && check.kind !== "equals" && isCutShort)
    return { ...refuse("an unfinished edit is never applied"), unreadable: true };
  if (check.kind === "equals" && finish === "length" && !hasWholeAnswerLine(text))
    return { ...refuse("the reply ends before its answer"), unreadable: true };
  if (work.editsInReply || check.kind === "equals") return grader.grade(step, text, work.after, runCheck);
  const result = await runCheck(check, work.after);
  const isIdle = !result.passed && work.after === work.before;
  return {
    ...result,
    reason: isIdle ? `no file was changed: ${result.reason}` : result.reason,
    repo: work.after,
    unreadable: isIdle || finish === "aborted",
  };
}

export async function gradeStep(
  context: RunContext,
  step: Step,
  work: Work,
  runCheck: RunCheck | undefined,
): Promise<{ grade: Omit<Grade, "type" | "attempt" | "arm" | "step">; repo: Repo }> {
  const { outcome, filesSent, hitRequestLimit, before, after, said } = work;
  if (outcome.kind === "overflow") {
    const reason = `overflow: ${outcome.detail}`;
    return {
      repo: after,
      grade: {
        passed: false,
        reason,
        overflow: true,
        missingNeeds: null,
        filesSent: [],
        output: "",
        diff: diffOf(before, after),
      },
    };
  }
  let ranCheck = false;
  const {
    passed,
    reason,
    output,
    repo,
    unreadable = false,
  } = await judge(context, step, outcome, work, (...given) => {
    ranCheck = true;
    return (runCheck ?? context.grader.runCheck)(...given);
  });
  const overflow = !passed && ranOutOfWindow(outcome, context);
  // With no answer to judge, neither the context nor the model is to blame.
  const hasNoScript = !context.responder.backend.measuresModel && step.key.reference === undefined;
  const isUnanswered = overflow || work.failure || hasNoScript || outcome.finish === "blocked";
  const missing = step.key.needs.length > 0 && !isUnanswered ? neverHeld(step.key, work.requests) : null;
  const needsUnmeetable = missing?.length
    ? unmeetableNeeds({ ...step.key, needs: missing }, said, before).length === missing.length
    : undefined;
  // A grade that is already recorded comes with its own `runCheck`, and is not looked into again.
  const blockedBy =
    passed || isUnanswered || runCheck
      ? []
      : await blockersOf(context, step, outcome.text, work, needsUnmeetable);
  const failure = overflow
    ? "overflow: the context window ended before the reply did"
    : outcome.finish === "length" && !work.failure
      ? cutOffReason(outcome, context.header.settings.maxOutputTokens)
      : (hasNoScript ? "the step has no reference to answer with offline" : reason) +
        (hitRequestLimit ? " (it was stopped at --max-requests)" : FINISH_NOTES[outcome.finish]);
  return {
    repo,
    grade: {
      passed,
      reason: passed ? undefined : failure,
      overflow,
      unreadable: passed ? undefined : unreadable,
      missingNeeds: missing,
      needsUnmeetable,
      lackedFiles: missing?.length
        ? unmeetableNeeds({ ...step.key, needs: missing }, [], before).length < missing.length
        : undefined,
      blockedBy: blockedBy.length > 0 ? blockedBy : undefined,
      hitRequestLimit,
      ranCheck,
      filesSent: [...filesSent],
      output,
      diff: diffOf(before, repo),
    },
  };
}
