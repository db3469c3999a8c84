/** What a change would have saved over a group of logs, with its re-reads paid for. Negative means that it costs more. */
export interface Saving {
  readonly usdSaved: number;
  readonly savedPct: number;
  /** The middle 95% over sets of such logs. */
  readonly rangeUsd: [number, number];
  readonly edits: number;
  readonly blindEdits: number;
  readonly blindPct: number;
  /** The same share, over only the logs whose bill it changes, and those logs' edits. */
  readonly blindPctWhereChanged: number;
  readonly editsWhereChanged: number;
  /** Why it is not advised, as a phrase; null if nothing speaks against it. */
  readonly objection: string | null;
}

/** The what-if of one of a client's own settings, over that client's logs. */
export interface SettingTotal extends Saving {
  readonly name: string;
  readonly client: string;
  readonly change: string;
}

export interface Paste {
  /** Null for a command. */
  readonly file: string | null;
  /** Valid by itself in that file. */
  readonly text: string;
}

export interface Advice extends Pick<Saving, "usdSaved" | "savedPct" | "rangeUsd"> {
  /** One plain sentence. */
  readonly change: string;
  /** A log format, or "your own agent". */
  readonly client: string;
  /** What to paste, and where. Null for a history part, which no client offers. */
  readonly setting: string | null;
  /** Alternatives. */
  readonly paste: readonly Paste[];
  /** The entry of `whatIf` behind it, if it is one. */
  readonly strategy: string | null;
  readonly risk: string;
  /** The command that tests such a change on a live model, where one can. */
  readonly test: string | null;
}

/** How far a saving can be trusted, and how to find out afterwards. */
export interface Checkable {
  /** The share of extra requests that would cancel the saving, in percent. */
  readonly breakEvenRequestsPct: number;
  /** The command that shows whether the change worked, if it is made today. */
  readonly check: string;
  /** Where the client deletes the logs that the command needs. */
  readonly checkWarning: string | null;
}

/** What one client's subagents cost, and would at the next cheaper model. That model's quality is untested. */
export interface SubagentCost {
  readonly client: string;
  readonly usd: number;
  /** Of the client's bill. */
  readonly sharePct: number;
  /** The same tokens at that model's prices; null where no cheaper model is known. */
  readonly cheaper: {
    readonly model: string;
    readonly usd: number;
    /** The model has no known price, and is priced as the version before it. */
    readonly isAssumed: boolean;
    readonly paste: readonly Paste[];
  } | null;
}
