import type { Exchange } from "../../conversation/exchange.ts";
import { type Message, type Request, sharedMessages, textOf } from "../../conversation/messages.ts";
import { callIdFor, replyOf } from "../../conversation/reply.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { guardStrategy } from "../../gateway/strategy-guard.ts";
import type { Problem, Served } from "../../wire/served/protocol.ts";
import { PassedBack, type Verbatim } from "../../wire/verbatim.ts";
import type { ArmFilter } from "../add-on/arm-filter.ts";
import type { Arm, Task } from "../agent.ts";
import type { Arrival } from "./bridge.ts";
import { rewriteInFlight } from "./in-flight.ts";

/** Carries one step's requests from the bridge through the gateway, one at a time. */
export interface StepRelay {
  /** Gives nothing if the provider's own reply has gone to the arrival's sink. */
  answer(request: Request, arrival?: Arrival): Promise<Served | Problem | undefined>;
  /** Aborts when the program has to stop: past `--max-requests`, or when the run cannot go on. */
  readonly signal: AbortSignal;
  /** Takes no more requests, and waits for the one in flight. Rejects if the run cannot go on. */
  end(): Promise<{ exchanges: readonly Exchange[]; hitRequestLimit: boolean }>;
}

const MAX_FAILURES_IN_A_ROW = 6;
const STOPPED: Problem = { status: 400, message: "The step is over." };

/** The program's own request, changed only where an add-on or a history part has changed its messages. */
function verbatimOf(arrival: Arrival, own: readonly Message[], wanted: readonly Message[]): Verbatim {
  const isSame = own.length === wanted.length && sharedMessages(own, wanted) === own.length;
  return isSame ? arrival : { ...arrival, body: arrival.withMessages?.(wanted) ?? arrival.body };
}

/** One arm's relay. Call the result for each step. */
export function openRelay(
  { strategy, addOn, cache, maxRequests, count, countInput }: Arm,
  filter?: ArmFilter,
): (task: Task, gateway: Gateway) => StepRelay {
  const rewrite = strategy.history.keepsAll ? undefined : rewriteInFlight();
  /** What a backend wants back with its calls does not survive the program, so it is put back here, by call id. */
  const replies = new Map<string | undefined, Message>();
  let served = 0;
  let tools: Request["tools"];

  function restored(message: Message): Message {
    const given = replies.get(message.calls?.[0]?.id);
    if (!given) return message;
    const calls = message.calls?.map((call) => ({
      ...call,
      echo: given.calls?.find(({ id }) => id === call.id)?.echo,
    }));
    return { ...message, calls, reasoning: given.reasoning, echo: given.echo };
  }

  /** Some proxies leave alone what the provider says it has cached, so they are told what a warm cache would hold. */
  function cacheUse({ parent, kept, tools }: Exchange, inputTokens: number): Partial<Served> {
    const isWarm = kept > 0 && parent?.tools === tools;
    const cacheReadTokens = isWarm ? countInput({ parent, kept, tools, added: [] }) : 0;
    return { cacheReadTokens, cacheWriteTokens: inputTokens - cacheReadTokens };
  }

  /** A program needs ids that are unique in its whole conversation, which backends do not promise. */
  function serve(exchange: Exchange): Served | Problem {
    const [{ outcome }, reply] = [exchange, replyOf(exchange)];
    if (outcome.kind === "overflow") return { status: 400, message: outcome.detail, isOverflow: true };
    const id = callIdFor(`reply ${++served}`);
    // The calls of a cut-off reply may be cut too, and the program would run them.
    const whole = outcome.finish === "length" ? undefined : reply?.calls;
    const calls = whole?.map((call, position) => ({ ...call, id: callIdFor(`${id} ${position}`) }));
    const message: Message = { role: "assistant", content: "", ...reply, calls };
    if (calls && (message.reasoning || message.echo || calls.some(({ echo }) => echo)))
      replies.set(calls[0]?.id, message);
    const outputTokens = outcome.outputTokens || count(textOf(message));
    // Programs compact by these counts, so they are the true ones for what was sent on.
    const inputTokens = countInput(exchange);
    return {
      id,
      message,
      finish: outcome.finish,
      inputTokens,
      outputTokens,
      ...(addOn?.proxy && cacheUse(exchange, inputTokens)),
    };
  }

  return (task, gateway) => {
    const stop = new AbortController();
    const exchanges: Exchange[] = [];
    let queue: Promise<unknown> = Promise.resolve();
    let failure: { error: unknown } | undefined;
    let hitRequestLimit = false;
    /** The provider's failures since its last reply. If the program gives up at one, that is no fault of the arm's. */
    let passedBack: PassedBack[] = [];

    const trimmed = async (request: Request): Promise<Request> =>
      rewrite?.(request, (view, isLatest) =>
        guardStrategy({
          where: `The strategy ${strategy.name}, at step ${task.id},`,
          count,
          call: async (messages, purpose) => (await gateway.call({ messages }, purpose)).outcome,
          work: async (helpers) =>
            strategy.history(
              { ...view, cache: isLatest && view.startsTask ? cache.before(task) : cache.withinStep },
              helpers,
            ),
        }),
      ) ?? request;

    async function relay(
      { messages, tools: offered, ...asked }: Request,
      arrival?: Arrival,
    ): Promise<Served | Problem | undefined> {
      if (stop.signal.aborted) return STOPPED;
      hitRequestLimit = exchanges.length >= maxRequests;
      if (!hitRequestLimit) {
        // The same definitions come with every request, and one copy is enough.
        if (JSON.stringify(offered) !== JSON.stringify(tools)) tools = offered;
        try {
          const request = {
            ...asked,
            messages: ((await filter?.applyToResults(messages)) ?? messages).map(restored),
            tools: tools?.length ? tools : undefined,
          };
          const wanted = await trimmed(request);
          const isPassedOn = arrival !== undefined && arrival.route === gateway.route;
          const verbatim = isPassedOn ? verbatimOf(arrival, messages, wanted.messages) : undefined;
          const exchange = await gateway.call(wanted, "step", verbatim);
          exchanges.push(exchange);
          passedBack = [];
          // A request that is over --context-window was never sent, so the provider has not answered it.
          return isPassedOn && exchange.outcome.kind === "reply" ? undefined : serve(exchange);
        } catch (error) {
          if (error instanceof PassedBack && passedBack.push(error) < MAX_FAILURES_IN_A_ROW) return undefined;
          failure = { error };
        }
      }
      stop.abort();
      return STOPPED;
    }

    return {
      signal: stop.signal,
      answer(request, arrival) {
        const answer = queue.then(() => relay(request, arrival));
        queue = answer;
        return answer;
      },
      async end() {
        stop.abort();
        await queue;
        if (failure) throw failure.error;
        if (passedBack.length > 0) throw passedBack.at(-1);
        return { exchanges, hitRequestLimit };
      },
    };
  };
}
