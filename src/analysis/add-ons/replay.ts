import type { Bill } from "../../accounting/prices/charge.ts";
import type { AddOnFailure } from "../../agents/add-on/failure.ts";
import type { Counter } from "../measuring/counter.ts";
import type { SizedSession } from "../measuring/measure.ts";
import type { Rate } from "../pricing/rates.ts";

/** A session with its text, ready to be put through an add-on. */
export interface Loaded {
  readonly session: SizedSession;
  readonly rates: readonly Rate[];
  /** Each request's input, as recorded. */
  readonly paid: readonly Bill[];
  readonly counter: Counter;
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
