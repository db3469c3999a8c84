import type { Terms } from "../conversation/cost-terms.ts";
import type { Outcome, Reply } from "../conversation/exchange.ts";
import type { ChatRequest } from "../wire/calls.ts";
import type { MakerRoute, Verbatim } from "../wire/verbatim.ts";

export type { ChatRequest, MakerRoute, Verbatim };

/**
 * Holds back the most that one request can cost, waiting for room, or throws. Call the result once the request has
 * ended. It gives the cost, where that is known.
 */
export type Meter = (terms: Terms) => Promise<(ending: Reply | "unbilled" | "lost") => number | undefined>;

export interface Sending {
  /** Every attempt goes through it, in a run that is billed. */
  readonly meter?: Meter | undefined;
  /** Sent in place of the request's messages and settings. */
  readonly verbatim?: Verbatim | undefined;
}

/** A backend that has been reached and has its model. */
export interface Backend {
  readonly provider: string;
  readonly model: string;
  /** The window in force, never above what the model allows; undefined where none is set. */
  readonly contextWindow: number | undefined;
  /** The route on which it takes a program's request as it came. */
  readonly route?: MakerRoute | undefined;
  /** Retries passing faults itself, and rejects with `BackendError` once the backend is lost. */
  chat(request: ChatRequest, sending?: Sending): Promise<Outcome>;
}

/** A backend cannot be used, or no longer. The message gives the cause and the fix, and holds no key. */
export class BackendError extends Error {
  override readonly name = "BackendError";
}
