import type { ServiceTier } from "./cost-terms.ts";
import { type Message, type Request, sharedMessages } from "./messages.ts";

export interface Reply extends Pick<Message, "calls" | "reasoning" | "echo"> {
  readonly kind: "reply";
  /** Empty for an empty or blocked reply, which is a bad answer and no outage. */
  readonly text: string;
  readonly finish: "stop" | "length" | "blocked" | "aborted";
  /** The provider's own counts, where it gives them. Input includes cached tokens; output, thinking. */
  readonly inputTokens?: number | undefined;
  readonly cachedTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
  /** Of the input: what was written to the cache, and the part of that which lasts an hour. */
  readonly cacheWriteTokens?: number | undefined;
  readonly hourWriteTokens?: number | undefined;
  /** What the provider says of how it served the request, where that changes the rates. */
  readonly tier?: ServiceTier | undefined;
  readonly isUsOnly?: boolean | undefined;
  /** Those counts at the model's rates, in a run that is billed. */
  readonly billedUsd?: number | undefined;
  /** The most output that was allowed, where that was not the run's own limit. */
  readonly outputLimit?: number | undefined;
  /** The model that the provider says it used. */
  readonly servedModel?: string | undefined;
  /** How the request differed from what was asked for, in whole sentences. */
  readonly notes?: readonly string[] | undefined;
}

/** An overflow is a request that is too long for the window or for the provider's limit. */
export type Outcome = Reply | { readonly kind: "overflow"; readonly detail: string };

/** A request as its difference from an earlier one, so that a conversation's size is linear in its length. */
export interface Delta extends Omit<Request, "messages"> {
  readonly parent?: Delta | undefined;
  /** How many of the parent's messages open this request. */
  readonly kept: number;
  readonly added: readonly Message[];
}

/** One request to a model and what came of it. A run's journal and an agent's log are both sequences of these. */
export interface Exchange extends Delta {
  readonly model: string | undefined;
  readonly outcome: Outcome;
}

export function messagesOf(delta: Delta): Message[] {
  const pieces: (readonly Message[])[] = [];
  let wanted = delta.kept + delta.added.length;
  for (let at: Delta | undefined = delta; at && wanted > 0; at = at.parent) {
    if (wanted <= at.kept) continue;
    pieces.push(at.added.slice(0, wanted - at.kept));
    wanted = at.kept;
  }
  return pieces.reverse().flat();
}

export const requestOf = (delta: Delta): Request => ({
  messages: messagesOf(delta),
  tools: delta.tools,
  caching: delta.caching,
  namedModel: delta.namedModel,
});

/** How a request differs from the one that was followed before it. */
export interface Change {
  readonly kept: number;
  readonly removed: readonly Message[];
  readonly added: readonly Message[];
}

/** Call the result for each request in turn. For one that continues the last, the work is that of its delta. */
export function followRequests(): (delta: Delta) => Change {
  const messages: Message[] = [];
  let previous: Delta | undefined;
  return (delta) => {
    const whole = previous && delta.parent === previous ? undefined : messagesOf(delta);
    const kept = whole ? sharedMessages(messages, whole) : delta.kept;
    const added = whole?.slice(kept) ?? delta.added;
    const removed = messages.splice(kept);
    for (const message of added) messages.push(message);
    previous = delta;
    return { kept, removed, added };
  };
}
