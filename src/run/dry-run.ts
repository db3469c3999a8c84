import { inputTokensOf } from "../conversation/chat-tokens.ts";
import { requestOf } from "../conversation/exchange.ts";
import type { Purpose, Request } from "../conversation/messages.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { tokenBudget } from "../gateway/token-budget.ts";
import { newAttempt } from "../journal/record.ts";
import { createGrader, type RunCheck, withCheckRunner } from "../scenarios/grader.ts";
import { parseProviders } from "./backend-chain.ts";
import { newHeader } from "./header.ts";
import { offlineResponder } from "./offline/responder.ts";
import type { Setup } from "./setup.ts";
import { runTrial } from "./trial.ts";

export interface PlannedRequest extends Request {
  readonly variant: string;
  readonly step: string;
  readonly purpose: Purpose;
  readonly inputTokens: number;
  readonly overflow: boolean;
}

const skipCheck: RunCheck = async () => ({ passed: true, output: "" });

/** The requests of one trial, with offline replies standing in for the model's. Runs no check and saves nothing. */
export async function dryRun(setup: Setup): Promise<PlannedRequest[]> {
  const { scenario, strategies, settings } = setup;
  parseProviders(setup.requested.provider);
  const tokenizer = await loadTokenizer(settings.encoding);
  const responder = offlineResponder(setup);
  const grader = withCheckRunner(createGrader(scenario), skipCheck);
  const attempt = newAttempt({ attempt: 1, trial: 1, backend: responder.backend });
  const unrecorded = {
    budget: tokenBudget(undefined, 0),
    signal: new AbortController().signal,
    keepsRecordedPrompts: false,
    allowCommands: true,
    programs: setup.programs,
    addOns: setup.addOns,
    append() {},
    notify() {},
  };
  try {
    const header = newHeader(setup, responder.backend);
    await runTrial({ header, scenario, strategies, tokenizer, grader, responder, ...unrecorded }, attempt);
  } finally {
    await grader.close();
  }
  return attempt.calls.map((call) => ({
    variant: call.arm,
    step: call.step,
    purpose: call.purpose,
    inputTokens: inputTokensOf(call, tokenizer),
    overflow: call.outcome.kind === "overflow",
    ...requestOf(call),
  }));
}
