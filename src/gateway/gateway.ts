import { setImmediate } from "node:timers/promises";
import { callTokens } from "../accounting/results/arm-trial.ts";
import { inputTokensOf } from "../conversation/chat-tokens.ts";
import { type Exchange, type Outcome, requestOf } from "../conversation/exchange.ts";
import { type Message, type Purpose, type Request, sharedMessages } from "../conversation/messages.ts";
import type { Tokenizer } from "../conversation/tokenizer.ts";
import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format.ts";
import type { Call, Event, Header, ToolResult } from "../journal/events.ts";
import type { Attempt } from "../journal/record.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { promptDifference } from "./prompt-difference.ts";
import type { Responder } from "./responder.ts";
import type { TokenBudget } from "./token-budget.ts";

export interface GatewayContext {
  readonly header: Header;
  readonly tokenizer: Tokenizer;
  readonly responder: Responder;
  readonly budget: TokenBudget;
  /** Once aborted, no further call starts. */
  readonly signal: AbortSignal;
  append(event: Event): void;
  notify(line: string): void;
}

/**
 * An agent's only door to a model, for one step. It answers from the journal while that lasts, then goes live, and
 * journals each call before anything reads the reply.
 */
export interface Gateway {
  call(request: Request, purpose: Purpose): Promise<Exchange>;
  /** What a tool gave for a call in the latest reply: as recorded, or else from `run`, which is then journalled. */
  toolResult(position: number, name: string, run: () => Promise<string>): Promise<string>;
  /** Makes all of the step's recorded calls again, in place of an agent. */
  repeatRecorded(): Promise<readonly Call[]>;
}

/** Subagents take turns with their parent, so the request that a new one continues may be a few back. */
const REMEMBERED_REQUESTS = 4;

/** The saved run holds another request at this place, so it cannot go on. */
export class PromptDiffers extends InputError {}

/** One arm's gateway in one trial. Call the result for each step. */
export function openGateway(
  context: GatewayContext,
  attempt: Attempt,
  arm: string,
): (step: string, workspace: Workspace) => Gateway {
  const { responder, tokenizer, budget, signal } = context;
  const { trial } = attempt;
  const recent = new Map<Purpose, { call: Call; messages: readonly Message[] }[]>();

  function remember(call: Call, messages: readonly Message[]): Call {
    const others = (recent.get(call.purpose) ?? []).filter(
      (earlier) => earlier.call !== call.parent || earlier.messages.length > call.kept,
    );
    recent.set(call.purpose, [{ call, messages }, ...others].slice(0, REMEMBERED_REQUESTS));
    return call;
  }

  function deltaOf(
    { messages, tools, caching, namedModel }: Request,
    purpose: Purpose,
  ): Pick<Call, "parent" | "kept" | "added" | "tools" | "caching" | "namedModel"> {
    let [parent, kept]: [Call | undefined, number] = [undefined, 0];
    for (const earlier of recent.get(purpose) ?? []) {
      const shared = sharedMessages(earlier.messages, messages);
      if (shared > kept) [parent, kept] = [earlier.call, shared];
    }
    return { parent, kept, added: messages.slice(kept), tools, caching, namedModel };
  }

  /** Offline and replayed calls never wait, and Ctrl-C is heard only when the event loop turns. */
  async function heedInterrupt(): Promise<void> {
    await setImmediate();
    signal.throwIfAborted();
  }

  return (step, workspace) => {
    const inStep = <Line extends { arm: string; step: string }>(lines: readonly Line[] = []): Line[] =>
      lines.filter((line) => line.step === step && line.arm === arm);
    const recording = responder.recording?.(trial);
    const [saved, replayed] = [inStep(attempt.calls), inStep(recording?.calls)];
    const [savedResults, replayedResults] = [inStep(attempt.toolResults), inStep(recording?.toolResults)];
    const calls: Call[] = [];
    let nextIndex = 0;

    async function send(request: Request, purpose: Purpose, index: number, known?: Call): Promise<Call> {
      await heedInterrupt();
      const { temperature, seed, maxOutputTokens } = context.header.settings;
      const { contextWindow = Number.POSITIVE_INFINITY } = responder.backend;
      const model = purpose === "step" ? responder.backend.model : responder.backend.helperModel;
      const delta = deltaOf(request, purpose);
      const inputTokens = inputTokensOf(delta, tokenizer);
      const fits = inputTokens <= contextWindow;
      const settle = budget.reserve(fits ? inputTokens + maxOutputTokens : 0);
      const startedAt = performance.now();
      let usedTokens = 0;
      try {
        const sampled = { ...request, model, maxOutputTokens, temperature, seed: seed + trial - 1 };
        const outcome: Outcome = fits
          ? (known?.outcome ??
            (await responder.respond(sampled, { trial, arm, step, index, purpose }, { workspace, calls })))
          : {
              kind: "overflow",
              detail: `${formatCount(inputTokens)} tokens do not fit the context window of ${formatCount(contextWindow)}`,
            };
        const durationMs = Math.round(performance.now() - startedAt);
        const place = { attempt: attempt.attempt, arm, step, index, purpose };
        const call: Call = { type: "call", ...place, model, ...delta, outcome, durationMs };
        context.append(call);
        attempt.calls.push(call);
        usedTokens = callTokens(call, tokenizer);
        return call;
      } finally {
        settle(usedTokens);
      }
    }

    async function call(request: Request, purpose: Purpose): Promise<Exchange> {
      const index = nextIndex++;
      const recorded = saved[index] ?? replayed[index];
      const sent = recorded ? requestOf(recorded) : request;
      const difference = recorded && promptDifference(sent, request);
      if (difference) {
        throw new PromptDiffers(
          `Cannot resume: the prompt differs from the recorded one at trial ${trial}, ${arm}, step ${step}, ${difference}. ` +
            "This release, the scenario or a strategy builds it otherwise, and one run never mixes two prompts. " +
            "Start a new run; report and --provider replay still take this one.",
        );
      }
      const made = saved[index] ?? (await send(sent, purpose, index, recorded));
      calls.push(remember(made, sent.messages));
      return made;
    }

    async function toolResult(position: number, name: string, run: () => Promise<string>): Promise<string> {
      const index = nextIndex - 1;
      const isIt = (line: ToolResult): boolean => line.index === index && line.position === position;
      const known = savedResults.find(isIt);
      if (known) return known.result;
      await heedInterrupt();
      const result = replayedResults.find(isIt)?.result ?? (await run());
      const line: ToolResult = {
        type: "tool",
        attempt: attempt.attempt,
        arm,
        step,
        index,
        position,
        name,
        result,
      };
      context.append(line);
      attempt.toolResults.push(line);
      return result;
    }

    async function repeatRecorded(): Promise<Call[]> {
      for (const recorded of replayed.length > 0 ? replayed : saved) {
        await call(requestOf(recorded), recorded.purpose);
        for (const { index, position, name, result } of replayedResults)
          if (index === recorded.index) await toolResult(position, name, async () => result);
      }
      return calls;
    }

    return { call, toolResult, repeatRecorded };
  };
}
