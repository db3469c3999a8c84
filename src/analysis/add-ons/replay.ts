import type { AddOnFailure } from "../../agents/add-on/failure.ts";
import type { Baseline } from "../session/what-if.ts";

/** The counted conversations of a session, with their text. What an add-on changes is counted by the tokenizer. */
export interface Loaded extends Baseline {
  tokenize(text: string): number;
}

/** What an add-on did to one session. */
export interface Replayed {
  /** With re-reads paid for. */
  readonly usdSaved: number;
  /** By cost. Less than 1 where time ran out. */
  readonly shareRun: number;
  readonly hasChanged: boolean;
  readonly blindEdits: number;
  readonly addedCacheBreaks: number;
}

export interface Supervisor {
  readonly signal: AbortSignal | undefined;
  /** True once time is up, or the add-on is given up. */
  isOver(): boolean;
  /** Hears of each result or request. */
  note(failure?: AddOnFailure): void;
}

export interface Replayer {
  replay(loaded: Loaded): Promise<Replayed>;
  close?(): Promise<void>;
}
