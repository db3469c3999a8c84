import type { Bill } from "../../accounting/prices/charge.ts";
import type { AddOnFile } from "../../agents/add-on/add-on-file.ts";
import { AddOnFailure } from "../../agents/add-on/failure.ts";
import { type RunningProxy, startProxy } from "../../agents/add-on/proxy.ts";
import { requireSentOn } from "../../agents/add-on/sent-on.ts";
import { type Bridge, openBridge } from "../../agents/program/bridge.ts";
import { type Request, sharedMessages } from "../../conversation/messages.ts";
import { callIdFor } from "../../conversation/reply.ts";
import { sum } from "../../core/sum.ts";
import { anthropicMessages } from "../../wire/served/anthropic-messages.ts";
import { asPost, type Post } from "../../wire/served/as-client.ts";
import { chatCompletions } from "../../wire/served/chat-completions.ts";
import type { Served } from "../../wire/served/protocol.ts";
import { responses } from "../../wire/served/responses.ts";
import { isBreak } from "../session/cache-breaks.ts";
import { outputBill } from "../session/pricing.ts";
import type { AsSent } from "../session/spending.ts";
import { type Biller, followRereads, openBiller, openSizer } from "./proxy-bills.ts";
import type { Loaded, Replayed, Replayer, Supervisor } from "./replay.ts";
import { wholeRequests } from "./whole-requests.ts";

const PROTOCOLS = {
  "/v1/messages": anthropicMessages,
  "/v1/responses": responses(),
  "/v1/chat/completions": chatCompletions,
};

/** One side of the comparison, for one thread. */
interface Side {
  readonly biller: Biller;
  previousTokens: number;
}

/** What the request could not read from the cache, of what the one before had sent. */
function lostBy(side: Side, { inputTokens, cacheReadTokens }: Bill): number {
  const lost = Math.min(side.previousTokens, inputTokens) - cacheReadTokens;
  side.previousTokens = inputTokens;
  return Math.max(0, lost);
}

const isSame = (a: Request, b: Request): boolean =>
  sharedMessages(a.messages, b.messages) === Math.max(a.messages.length, b.messages.length) &&
  JSON.stringify([a.tools, a.caching]) === JSON.stringify([b.tools, b.caching]);

/**
 * Sends each whole request through the proxy to a stand-in provider, which answers with the recorded reply and simulated
 * usage. What arrives there is priced against the same request sent straight, by the same rules.
 */
export function throughProxy(file: AddOnFile, supervisor: Supervisor): Replayer {
  let bridge: Bridge | undefined;
  let proxy: RunningProxy | undefined;
  let provider: { answer(request: Request): Served; count(request: Request): number } | undefined;
  let answers = 0;

  async function send(post: Post): Promise<void> {
    bridge ??= await openBridge(
      {
        answer: async (request) =>
          provider?.answer(request) ?? { status: 400, message: "No request is open." },
        count: (request) => provider?.count(request) ?? 0,
      },
      { needsKey: false },
    );
    proxy ??= await startProxy(file, bridge, supervisor.signal);
    await proxy.post(post, supervisor);
  }

  async function stopProxy(): Promise<void> {
    await proxy?.close();
    proxy = undefined;
  }

  async function replay({ sent, rates, paid, tokenize }: Loaded): Promise<Replayed> {
    const total = { usdSaved: 0, hasChanged: false, blindEdits: 0, addedCacheBreaks: 0 };
    const sizerFor = openSizer(tokenize);
    const threads = new Map<string, [Side, Side]>();
    const newSide = (): Side => ({ biller: openBiller(), previousTokens: 0 });
    let doneUsd = 0;

    /** False where time ran out. */
    async function replayConversation(asSent: AsSent): Promise<boolean> {
      const { conversation } = asSent;
      const key = `${conversation.path}\n${conversation.thread}`;
      const [direct, proxied] = threads.get(key) ?? [newSide(), newSide()];
      threads.set(key, [direct, proxied]);
      const rereadsOf = followRereads(conversation);

      for (const whole of wholeRequests(asSent, tokenize)) {
        if (supervisor.isOver()) return false;
        const { own, route, reply } = whole;
        const rate = rates(own);
        const post = asPost(route, whole.request);
        const straight = PROTOCOLS[route].decode(post.body).request;
        const blocksOf = sizerFor(whole, conversation.ratio);
        if (own.isRewritten || own.resumed) for (const { biller } of [direct, proxied]) biller.restart();

        const arrivals: { arrived: Request; bill: Bill }[] = [];
        const outputTokens = Math.max(own.usage?.outputTokens ?? 0, own.replyTokens);
        provider = {
          count: (request) => sum(blocksOf(request), ({ tokens }) => tokens),
          answer(arrived) {
            const bill = proxied.biller.bill(blocksOf(arrived), arrived, own, rate);
            arrivals.push({ arrived, bill });
            const id = callIdFor(`reply ${++answers}`);
            return {
              ...bill,
              id,
              message: reply,
              thinking: reply.reasoning,
              finish: "stop",
              outputTokens,
            };
          },
        };
        await send(post).finally(() => {
          provider = undefined;
        });
        requireSentOn(
          straight,
          arrivals.map(({ arrived }) => arrived),
        );
        const last = arrivals.at(-1) as (typeof arrivals)[number];
        supervisor.note();

        const bill = direct.biller.bill(blocksOf(straight), straight, own, rate);
        const moreLost = lostBy(proxied, last.bill) - lostBy(direct, bill);
        const rereads = rereadsOf(own, { ...last, straight, card: rate.terms.card });
        if (!own.isCounted) continue;
        // Each further call that the proxy makes is answered, and paid for.
        const moreOutput = outputBill(
          (arrivals.length - 1) * outputTokens,
          bill.inputTokens,
          rate.terms.card,
        );
        const usd = sum(arrivals, (each) => each.bill.withCacheUsd) + moreOutput.withCacheUsd + rereads.usd;
        total.usdSaved += bill.withCacheUsd - usd;
        total.hasChanged ||= arrivals.length > 1 || !isSame(straight, last.arrived);
        total.blindEdits += rereads.blindEdits;
        if (isBreak(moreLost, last.bill.inputTokens)) total.addedCacheBreaks++;
        doneUsd += paid(own).withCacheUsd;
      }
      return true;
    }

    const dueUsd = sum(sent, ({ bill }) => bill.withCacheUsd);
    try {
      for (const asSent of sent)
        if (!(await replayConversation(asSent))) return { ...total, shareRun: doneUsd / (dueUsd || 1) };
      return { ...total, shareRun: 1 };
    } catch (error) {
      if (!(error instanceof AddOnFailure)) throw error;
      supervisor.note(error);
      await stopProxy();
      // The agent would have been cut off here, so the session saves nothing. What it had lost still counts.
      return { ...total, usdSaved: Math.min(0, total.usdSaved), shareRun: 1 };
    }
  }

  return {
    replay,
    async close() {
      await stopProxy();
      await bridge?.close();
    },
  };
}
