import type { Backend, ChatOutcome, ChatRequest } from "../backends/types.ts";
import type { Message } from "../conversation/messages.ts";
import { StoppedError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { BackendFacts, Call } from "../journal/events.ts";
import { countedBackend, type RunRecord, sameBackend } from "../journal/record.ts";
import { offlineHelperReply } from "../run/offline/helper-replies.ts";
import { missingNeeds, type Scenario } from "../scenarios/scenario.ts";

/** A call is known by its place in the run, not by its prompt, which repeats from trial to trial. */
export type CallAddress = Pick<Call, "arm" | "step" | "index" | "purpose"> & { readonly trial: number };

/** Whatever answers calls: a model, the offline rule, or a saved run. */
export interface Responder {
  readonly backend: BackendFacts;
  respond(request: ChatRequest, address: CallAddress): Promise<ChatOutcome>;
}

export function liveResponder(backend: Backend, helperModel = backend.model): Responder {
  const { provider, model, contextWindow } = backend;
  return {
    backend: { provider, model, helperModel, contextWindow, measuresModel: true },
    respond: (request) => backend.chat(request),
  };
}

export function offlineResponder(scenario: Scenario, contextWindow: number | undefined): Responder {
  const stepReply = (id: string, messages: readonly Message[]): string => {
    const key = scenario.steps.find((step) => step.id === id)?.key;
    if (key?.reference === undefined) return "I cannot answer this offline.";
    return missingNeeds(key, messages).length === 0 ? key.reference : "I cannot tell from what I was given.";
  };
  return {
    backend: {
      provider: "offline",
      model: "offline",
      helperModel: "offline",
      contextWindow,
      measuresModel: false,
    },
    respond: async ({ messages }, { step, purpose }) => ({
      kind: "reply",
      text: purpose === "step" ? stepReply(step, messages) : offlineHelperReply(messages, purpose),
      finish: "stop",
    }),
  };
}

export function findCall(calls: readonly Call[], { arm, step, index }: CallAddress): Call | undefined {
  return calls.find((call) => call.index === index && call.step === step && call.arm === arm);
}

/** Stops the run unless the prompt is the recorded one, since the recorded reply would answer another. */
export function requireSamePrompt(recorded: Call, messages: readonly Message[], address: CallAddress): void {
  const [before = [], now = []] = [recorded.messages, messages].map((each) =>
    each.map(({ role, content }) => `${role}: ${content}`),
  );
  const differing = (before.length > now.length ? before : now).findIndex(
    (_, index) => before[index] !== now[index],
  );
  if (differing < 0) return;
  const [was = "", is = ""] = [before[differing], now[differing]];
  let same = 0;
  while (was[same] === is[same]) same++;
  const around = (text: string): string =>
    JSON.stringify(oneLine(text.slice(Math.max(0, same - 20), same + 200), 60));
  throw new StoppedError(
    `The prompt differs from the recorded one at trial ${address.trial}, ${address.arm}, step ${address.step}, ` +
      `message ${differing + 1}: it was ${around(was)} and is now ${around(is)}. ` +
      "The scenario, its repo, a strategy or a setting has changed; restore it, or start a new run.",
  );
}

export function replayResponder(source: RunRecord): Responder {
  const original = countedBackend(source);
  const attempts = source.attempts.filter(({ backend }) => sameBackend(backend, original));
  return {
    backend: {
      ...original,
      provider: "replay",
      recordedProvider: original.recordedProvider ?? original.provider,
    },
    async respond({ messages }, address) {
      const recorded = findCall(attempts.find(({ trial }) => trial === address.trial)?.calls ?? [], address);
      if (!recorded) {
        throw new StoppedError(
          `${source.folder} has no reply for trial ${address.trial}, ${address.arm}, step ${address.step}. ` +
            "Replay the scenario, strategies and trials that it ran.",
        );
      }
      requireSamePrompt(recorded, messages, address);
      return recorded.outcome;
    },
  };
}
