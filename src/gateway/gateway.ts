import { setImmediate } from "node:timers/promises";
import { callTokens } from "../accounting/results/arm-trial.ts";
import type { ChatOutcome } from "../backends/types.ts";
import { requestTokens } from "../conversation/chat-tokens.ts";
import type { Message } from "../conversation/messages.ts";
import { formatCount } from "../core/format.ts";
import type { Call } from "../journal/events.ts";
import type { Attempt } from "../journal/record.ts";
import type { RunContext } from "../run/context.ts";
import { type CallAddress, findCall, requireSamePrompt } from "./responder.ts";

/**
 * The only caller of a backend. It answers from the attempt's recorded calls while they last, then goes
 * live, and journals each call before anything reads the reply.
 */
export async function meteredCall(
  context: RunContext,
  attempt: Attempt,
  place: Omit<CallAddress, "trial">,
  messages: readonly Message[],
): Promise<ChatOutcome> {
  const address = { ...place, trial: attempt.trial };
  const recorded = findCall(attempt.calls, address);
  if (recorded) {
    requireSamePrompt(recorded, messages, address);
    return recorded.outcome;
  }

  // Offline and replayed calls never wait, and Ctrl-C is heard only when the event loop turns.
  await setImmediate();
  context.signal.throwIfAborted();
  const { responder, tokenizer, budget } = context;
  const { temperature, seed, maxOutputTokens } = context.header.settings;
  const { contextWindow = Number.POSITIVE_INFINITY } = responder.backend;
  const model = place.purpose === "step" ? responder.backend.model : responder.backend.helperModel;
  const inputTokens = requestTokens(messages, tokenizer);
  const fits = inputTokens <= contextWindow;
  const settle = budget.reserve(fits ? inputTokens + maxOutputTokens : 0);
  const startedAt = performance.now();
  let usedTokens = 0;
  try {
    const outcome: ChatOutcome = fits
      ? await responder.respond(
          { model, messages, maxOutputTokens, temperature, seed: seed + attempt.trial - 1 },
          address,
        )
      : {
          kind: "overflow",
          detail: `${formatCount(inputTokens)} tokens do not fit the context window of ${formatCount(contextWindow)}`,
        };
    const durationMs = Math.round(performance.now() - startedAt);
    const call: Call = {
      type: "call",
      attempt: attempt.attempt,
      ...place,
      model,
      messages: [...messages],
      outcome,
      durationMs,
    };
    context.append(call);
    attempt.calls.push(call);
    usedTokens = callTokens(call, tokenizer);
    return outcome;
  } finally {
    settle(usedTokens);
  }
}
