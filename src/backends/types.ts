import type { Message } from "../conversation/messages.ts";

export interface ChatRequest {
  readonly model: string;
  readonly messages: readonly Message[];
  readonly maxOutputTokens: number;
  readonly temperature: number;
  readonly seed: number;
}

export type ChatOutcome =
  | {
      readonly kind: "reply";
      /** Empty for an empty or blocked reply, which is a bad answer and no outage. */
      readonly text: string;
      readonly finish: "stop" | "length" | "blocked" | "aborted";
      /** The provider's own counts, where it gives them. Input includes cached tokens; output, thinking. */
      readonly inputTokens?: number;
      readonly cachedTokens?: number;
      readonly outputTokens?: number;
      /** The model that the provider says it used. */
      readonly servedModel?: string;
    }
  /** The request is too long for the window or for the provider's limit. */
  | { readonly kind: "overflow"; readonly detail: string };

/** A backend that has been reached and has its model. */
export interface Backend {
  readonly provider: string;
  readonly model: string;
  /** The window in force, never above what the model allows; undefined where none is set. */
  readonly contextWindow: number | undefined;
  /** Retries passing faults itself, and rejects with `BackendError` once the backend is lost. */
  chat(request: ChatRequest): Promise<ChatOutcome>;
}

/** A backend cannot be used, or no longer. The message gives the cause and the fix, and holds no key. */
export class BackendError extends Error {
  override readonly name = "BackendError";
}
