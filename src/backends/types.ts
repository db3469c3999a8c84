import type { Outcome } from "../conversation/exchange.ts";
import type { ChatRequest } from "../wire/calls.ts";

export type { ChatRequest };

/** A backend that has been reached and has its model. */
export interface Backend {
  readonly provider: string;
  readonly model: string;
  /** The window in force, never above what the model allows; undefined where none is set. */
  readonly contextWindow: number | undefined;
  /** Retries passing faults itself, and rejects with `BackendError` once the backend is lost. */
  chat(request: ChatRequest): Promise<Outcome>;
}

/** A backend cannot be used, or no longer. The message gives the cause and the fix, and holds no key. */
export class BackendError extends Error {
  override readonly name = "BackendError";
}
