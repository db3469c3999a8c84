import type { Exchange } from "../../conversation/exchange.ts";
import type { Message, Request } from "../../conversation/messages.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { StrategyFailure } from "../../gateway/strategy-guard.ts";
import { fullHistory } from "../../strategies/history/full.ts";
import { asPost } from "../../wire/served/as-client.ts";
import type { Agent, Arm, Task } from "../agent.ts";
import { type Bridge, type BridgeHandler, openBridge } from "../program/bridge.ts";
import { reachHint } from "../program/confine.ts";
import { openRelay } from "../program/relay.ts";
import type { AddOnFile } from "./add-on-file.ts";
import { AddOnFailure, idleFailure } from "./failure.ts";
import { type RunningProxy, startProxy } from "./proxy.ts";
import { isSentOnUnchanged, requireSentOn } from "./sent-on.ts";

/** An arm without its proxy is another arm, so the run stops. It can be resumed. */
export const proxyFailed = (
  { name }: AddOnFile,
  { message }: AddOnFailure,
  bridge: Bridge,
): StrategyFailure => {
  const refusal = bridge.lastRefusal();
  return new StrategyFailure(`The add-on ${name} ${message}${refusal ? ` (it sent ${refusal})` : ""}.`);
};

/** A proxy that lacks its download passes all on as it came, which would read as a measured saving of nothing. */
export function warnOfIdleProxy({ warn }: Arm, file: AddOnFile): void {
  warn(
    `the add-on ${file.name} ${idleFailure(file)?.message ?? `changed no message${reachHint(file.allowNetwork)}`}.`,
  );
}

/** Closes the bridge if the proxy does not start. */
export const startArmProxy = (file: AddOnFile, bridge: Bridge): Promise<RunningProxy> =>
  startProxy(file, bridge).catch(async (error) => {
    await bridge.close();
    throw error instanceof AddOnFailure ? proxyFailed(file, error, bridge) : error;
  });

/** What a backend wants back with its replies does not survive the protocol, so it is put back. */
function withEchoes(arrived: readonly Message[], sent: readonly Message[]): Message[] {
  const keyOf = ({ calls, content }: Message): string => calls?.map(({ id }) => id).join() ?? content;
  const replies = sent.filter(({ role }) => role === "assistant");
  return arrived.map((message) => {
    const at = message.role === "assistant" ? replies.findIndex((own) => keyOf(own) === keyOf(message)) : -1;
    const [own] = at < 0 ? [] : replies.splice(at, 1);
    if (!own) return message;
    const calls = message.calls?.map((call, position) => ({ ...call, echo: own.calls?.[position]?.echo }));
    return { ...message, calls, reasoning: own.reasoning, echo: own.echo };
  });
}

/**
 * Sends the built-in loop's requests through a proxy, as Chat Completions. Whatever arrives beyond it goes through the
 * gateway, and the loop acts on the last reply.
 */
export async function behindProxy(agent: Agent, arm: Arm, file: AddOnFile, model: string): Promise<Agent> {
  const relayFor = openRelay({ ...arm, strategy: { ...arm.strategy, history: fullHistory } });
  let answer: BridgeHandler["answer"] | undefined;
  const bridge = await openBridge({
    answer: async (request, arrival) =>
      answer?.(request, arrival) ?? { status: 400, message: "No request is open." },
    count: ({ messages, tools }) => arm.countInput({ kept: 0, added: messages, tools }),
  });
  const proxy = await startArmProxy(file, bridge);
  let isIdle: boolean | undefined;

  async function call(request: Request, task: Task, gateway: Gateway): Promise<Exchange> {
    const relay = relayFor(task, gateway);
    let inFlight = 0;
    const arrivals: Request[] = [];
    answer = ({ messages, tools, caching, namedModel }) => {
      inFlight++;
      const arrived = {
        messages: withEchoes(messages, request.messages),
        tools,
        // Unless the proxy asks for other caching or another model, the arm is priced as the loop is without it.
        caching: caching?.breakpoints || caching?.lastsADay ? caching : undefined,
        namedModel: namedModel === model ? undefined : namedModel,
      };
      arrivals.push(arrived);
      return relay.answer(arrived).finally(() => inFlight--);
    };
    const post = asPost("/v1/chat/completions", { ...request, namedModel: model });
    const failure = await proxy
      .post(post, { signal: relay.signal, isWaiting: () => inFlight > 0 })
      .then(() => requireSentOn(request, arrivals))
      .catch((error: AddOnFailure) => error);
    isIdle = isIdle !== false && !failure && isSentOnUnchanged(request, arrivals);
    answer = undefined;
    const last = (await relay.end()).exchanges.at(-1);
    if (last && (!failure || last.outcome.kind === "overflow")) return last;
    throw proxyFailed(file, failure ?? new AddOnFailure("answered a request without sending it on"), bridge);
  }

  return {
    work: (task, workspace, gateway) =>
      agent.work(task, workspace, {
        ...gateway,
        call: (request, purpose) =>
          purpose === "step" ? call(request, task, gateway) : gateway.call(request, purpose),
      }),
    async close() {
      if (isIdle) warnOfIdleProxy(arm, file);
      await proxy.close();
      await Promise.all([bridge.close(), agent.close?.()]);
    },
  };
}
