import type { HistoryPart } from "../strategies/types.ts";
import type { Scene } from "./pricing/rates.ts";

/** What a client knows when it decides to compact. */
export interface Occasion {
  readonly inputTokens: number;
  /** The user speaks after the cache has expired. */
  readonly isBackFromPause: boolean;
}

/** A way to manage a conversation's history: a strategy's part, or a client's setting. */
export interface Plan {
  readonly name: string;
  readonly history: HistoryPart;
  /** A module's code, which is watched for hangs and misuse. */
  readonly isPlugin?: boolean;
  /** Whether the client writes a summary before this request, and starts again from it. */
  readonly compacts?: (occasion: Occasion) => boolean;
  /** False for a stretch that it is sure to leave as it is, which then needs no playing. */
  readonly touches?: (scene: Scene) => boolean;
}
