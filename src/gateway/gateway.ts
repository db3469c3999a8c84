import { setImmediate } from "node:timers/promises";
import { LIFETIME_OPTIONS } from "../accounting/cache/rules.ts";
import { apiName } from "../accounting/prices/model-names.ts";
import { callTokens } from "../accounting/results/arm-trial.ts";
import type { Verbatim } from "../backends/types.ts";
import { inputTokensOf } from "../conversation/chat-tokens.ts";
import { type Exchange, type Outcome, requestOf } from "../conversation/exchange.ts";
import { type Message, type Purpose, type Request, sharedMessages } from "../conversation/messages.ts";
import type { Tokenizer } from "../conversation/tokenizer.ts";
import { DEFAULT_PROGRAM_OUTPUT_TOKENS } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format.ts";
import type { Call, Event, Header, ToolResult } from "../journal/events.ts";
import type { Attempt } from "../journal/record.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { placeCacheMarks } from "./cache-marks.ts";
import { promptDifference } from "./prompt-difference.ts";
import type { Purse } from "./purse.ts";
import type { Responder } from "./responder.ts";
import type { TokenBudget } from "./token-budget.ts";

export interface GatewayContext {
  readonly header: Header;
  readonly tokenizer: Tokenizer;
  readonly responder: Responder;
  readonly budget: TokenBudget;
  /** In a run that is billed. */
  readonly purse?: Purse | undefined;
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
  /** `verbatim` is the same request as a program wrote it, and may be given only on `route`. */
  call(request: Request, purpose: Purpose, verbatim?: Verbatim): Promise<Exchange>;
  /** The route on which the provider takes a program's request as it came. */
  readonly route?: string | undefined;
  /** What a tool gave for a call in the latest reply: as recorded, or else from `run`, which is then journalled. */
  toolResult(position: number, name: string, run: () => Promise<string>): Promise<string>;
  /** Makes all of the step's recorded calls again, in place of an agent. */
  repeatRecorded(): Promise<readonly Call[]>;
}

/** Subagents take turns with their parent, so the request that a new one continues may be a few back. */
const REMEMBERED_REQUESTS = 4;

/** One arm's gateway in one trial. Call the result for each step. */
export function openGateway(
  context: GatewayContext,
  attempt: Attempt,
  arm: string,
): (step: string, workspace: Workspace) => Gateway {
  const { responder, tokenizer, budget, signal } = context;
  const { trial } = attempt;
  const recent = new Map<Purpose, { call: Call; messages: readonly Message[] }[]>();

  const { settings, requested, strategies, prices } = context.header;
  const armModel = strategies.find(({ name }) => name === arm)?.model;
  const markers = new Map<string, ReturnType<typeof placeCacheMarks>>();

  /** A program keeps its own choice only if its request is passed on, and neither the arm nor the run names a model. */
  function modelFor({ namedModel }: Request, purpose: Purpose, isPassedOn: boolean): string {
    const { model, helperModel } = responder.backend;
    if (purpose !== "step" && helperModel !== model) return helperModel;
    if (armModel) return apiName(armModel);
    return (isPassedOn && !requested.model && namedModel) || model;
  }

  /** Claude caches only what is marked. A program says for itself what it wants. */
  function cachingFor(request: Request, model: string): Request["caching"] {
    if (request.caching || responder.route !== "/v1/messages") return request.caching;
    const lastsAnHour = prices[0]?.cache?.lifetimeSeconds === LIFETIME_OPTIONS["1h"];
    const place = markers.get(model) ?? placeCacheMarks(lastsAnHour);
    markers.set(model, place);
    return place(request);
  }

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

    async function send(
      request: Request,
      purpose: Purpose,
      index: number,
      { known, verbatim }: { known?: Call; verbatim?: Verbatim },
    ): Promise<Call> {
      await heedInterrupt();
      const { temperature, seed, maxOutputTokens, programOutputTokens } = settings;
      const { contextWindow = Number.POSITIVE_INFINITY } = responder.backend;
      const model = known?.model ?? modelFor(request, purpose, verbatim !== undefined);
      const delta = deltaOf(request, purpose);
      const inputTokens = inputTokensOf(delta, tokenizer);
      const fits = inputTokens <= contextWindow;
      const mostOutput = verbatim
        ? Number(verbatim.body.max_tokens ?? verbatim.body.max_output_tokens) ||
          (programOutputTokens ?? DEFAULT_PROGRAM_OUTPUT_TOKENS)
        : maxOutputTokens;
      const settle = budget.reserve(fits ? inputTokens + mostOutput : 0);
      const startedAt = performance.now();
      let usedTokens = 0;
      try {
        const sampled = {
          ...request,
          caching: cachingFor(request, model),
          model,
          maxOutputTokens,
          programOutputTokens,
          temperature,
          seed: seed + trial - 1,
        };
        const sending = { verbatim, meter: context.purse?.meter(signal) };
        const outcome: Outcome = fits
          ? (known?.outcome ??
            (await responder.respond(
              sampled,
              { trial, arm, step, index, purpose },
              { workspace, calls },
              sending,
            )))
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

    async function call(request: Request, purpose: Purpose, verbatim?: Verbatim): Promise<Exchange> {
      const index = nextIndex++;
      const recorded = saved[index] ?? replayed[index];
      const sent = recorded ? requestOf(recorded) : request;
      const difference = recorded && promptDifference(sent, request);
      if (difference) {
        throw new InputError(
          `Cannot resume: the prompt differs from the recorded one at trial ${trial}, ${arm}, step ${step}, ${difference}. ` +
            "This release, the scenario or a strategy builds it otherwise, and one run never mixes two prompts. " +
            "Start a new run; report and --provider replay still take this one.",
        );
      }
      if (saved[index]) cachingFor(sent, saved[index].model);
      const made =
        saved[index] ??
        (await send(sent, purpose, index, { known: recorded, verbatim }).catch((error) => {
          // A program may try again, and a step's calls are numbered with no gap.
          if (nextIndex === index + 1) nextIndex = index;
          throw error;
        }));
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

    return { call, route: responder.route, toolResult, repeatRecorded };
  };
}
