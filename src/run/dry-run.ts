import { requestTokens } from "../conversation/chat-tokens.ts";
import type { Message, Purpose } from "../conversation/messages.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { offlineResponder } from "../gateway/responder.ts";
import { tokenBudget } from "../gateway/token-budget.ts";
import type { Attempt } from "../journal/record.ts";
import { createGrader, type RunCheck, withCheckRunner } from "../scenarios/grader.ts";
import { parseProviders } from "./backend-chain.ts";
import { newHeader } from "./header.ts";
import type { Setup } from "./setup.ts";
import { runTrial } from "./trial.ts";

export interface PlannedRequest {
  readonly variant: string;
  readonly step: string;
  readonly purpose: Purpose;
  readonly inputTokens: number;
  readonly overflow: boolean;
  readonly messages: readonly Message[];
}

const skipCheck: RunCheck = async () => ({ passed: true, output: "" });

/** The requests of one trial, with offline replies standing in for the model's. Runs no check and saves nothing. */
export async function dryRun(setup: Setup): Promise<PlannedRequest[]> {
  const { scenario, strategies, settings } = setup;
  parseProviders(setup.requested.provider);
  const tokenizer = await loadTokenizer(settings.encoding);
  const responder = offlineResponder(scenario, settings.contextWindow);
  const grader = withCheckRunner(createGrader(scenario), skipCheck);
  const attempt: Attempt = {
    attempt: 1,
    trial: 1,
    backend: responder.backend,
    calls: [],
    grades: [],
    smokes: [],
  };
  const unrecorded = {
    budget: tokenBudget(undefined, 0),
    signal: new AbortController().signal,
    append() {},
    notify() {},
  };
  try {
    const header = newHeader(setup, responder.backend);
    await runTrial({ header, scenario, strategies, tokenizer, grader, responder, ...unrecorded }, attempt);
  } finally {
    await grader.close();
  }
  return attempt.calls.map(({ arm, step, purpose, messages, outcome }) => ({
    variant: arm,
    step,
    purpose,
    inputTokens: requestTokens(messages, tokenizer),
    overflow: outcome.kind === "overflow",
    messages,
  }));
}
