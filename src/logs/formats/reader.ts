import type { Reply } from "../../conversation/exchange.ts";
import type { Message, Request, ToolCall } from "../../conversation/messages.ts";
import type { Header } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";

/** As the provider reported it. Input includes what was read from and written to the cache. */
export interface RecordedUsage {
  readonly inputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly outputTokens: number;
  /** The part of the writes that was stored for an hour. */
  readonly hourWriteTokens: number;
}

/** What a client says that some usage cost, in all and, where it gives them, by kind of token. */
export interface RecordedCost {
  readonly usage: RecordedUsage;
  readonly usd: number;
  readonly usdByKind?: Readonly<Record<"input" | "cacheRead" | "cacheWrite" | "output", number>> | undefined;
}

/** A part of a request that differs from the request before. */
export type ChangedPart = "model" | "tools" | "system prompt" | "messages";

/** Something that a log shows between two requests, and that may bear on the cache. */
export interface Sign {
  /**
   * `same` is for a request that is logged whole, and only adds to the one before. `rewound` starts a conversation
   * again from earlier messages, with no compaction.
   */
  readonly kind:
    | ChangedPart
    | "same"
    | "rewound"
    | "tool loaded"
    | "skill"
    | "server"
    | "mode"
    | "effort"
    | "other"
    | "version";
  /** Ready to show. */
  readonly text: string;
}

export interface RequestFacts {
  /** A copy of the request in another file shares at least one of these. */
  readonly ids: readonly string[];
  readonly model: string | undefined;
  readonly usage: RecordedUsage | undefined;
  /** Whether the client asked for a one-hour cache, where this request shows it. */
  readonly hourLong?: boolean | undefined;
  /** A faster or slower service, and one kept to the US. Each multiplies every rate. */
  readonly tier?: "fast" | "ultrafast" | "flex" | undefined;
  readonly isUsOnly?: boolean | undefined;
  /** The reasoning effort that was asked for, in the client's own word. */
  readonly effort?: string | undefined;
  /** The git branch, where the log gives it for each request. */
  readonly branch?: string | undefined;
  /** When the request was really made, where a fork has stamped its copy anew. */
  readonly originalMs?: number | undefined;
}

export interface LoggedRequest extends RequestFacts {
  /** The messages since the request before, whose reply comes first. */
  readonly added: readonly Message[];
  readonly outcome: Reply;
  /** When it was sent, by the log's clock. */
  readonly atMs: number | undefined;
  /** True when the client was started again just before. */
  readonly resumed: boolean;
  readonly signs?: readonly Sign[] | undefined;
  /** The provider's own word on why the cache missed. */
  readonly missReason?: ChangedPart | undefined;
  /** When the client last renewed the cache, since the request before. */
  readonly warmedMs?: number | undefined;
  readonly callIndex?: number;
}

/** One arm in one trial, as its journal has it. */
export interface RecordedRun {
  readonly label: string;
  readonly header: Header;
  readonly attempt: Attempt;
  readonly arm: string;
}

/** Requests that each go on from the one before, up to the thread's next compaction. */
export interface LoggedConversation {
  /** Tells a file's main conversation from its subagents'. A thread's conversations come in order. */
  readonly thread: string;
  readonly run?: RecordedRun;
  /** The system prompt and tool definitions, for logs that hold them and no usage. */
  readonly system: string;
  readonly requests: readonly LoggedRequest[];
}

/** Usage that was billed outside the logged conversation: an advisor's call, or a total with no requests behind it. */
export interface SideBill extends RequestFacts {
  readonly usage: RecordedUsage;
  readonly atMs: number | undefined;
  /** For a total, how many requests it sums. A total never reaches a long-context rate. */
  readonly sums?: number | undefined;
  /** The client's own figure, which stands in where the log names no model. */
  readonly reportedUsd?: number | undefined;
  /** It only sent the conversation again, to keep it in the cache. */
  readonly isWarming?: boolean | undefined;
  readonly calls?: readonly ToolCall[] | undefined;
}

export interface LogFacts {
  readonly id?: string | undefined;
  /** The folder that the agent worked in. */
  readonly project?: string | undefined;
  /** Of the client. */
  readonly version?: string | undefined;
  readonly branch?: string | undefined;
}

/** How full a subscription's limit was at one moment. Whatever the log does not say is undefined. */
export interface LimitReading {
  /** Tells it from the client's other limits of the same length. */
  readonly name: string;
  readonly atMs: number | undefined;
  readonly windowMinutes: number | undefined;
  readonly resetsMs: number | undefined;
  readonly usedPct: number | undefined;
  readonly isReached: boolean;
}

/** Where a reader puts what it finds. */
export interface LogSink {
  /** False where only usage is wanted, so that a reader may leave the messages out. */
  readonly wantsText: boolean;
  conversation(conversation: LoggedConversation): void;
  bill(bill: SideBill): void;
  describe(facts: LogFacts): void;
  limit(reading: LimitReading): void;
  /** A tool or an MCP server that the model was offered, with whatever text of it the log shows in the prompt. */
  offer(name: string, text: string): void;
  /** What the main conversation opens with before the user speaks: system prompt, tools and instructions. */
  preamble(request: Request): void;
  /** Adds to what the client says that a model cost. A running total replaces what came before. */
  cost(model: string, cost: RecordedCost, isRunningTotal?: boolean): void;
  /** Counts something that was left out, under a reason that holds no prompt text. */
  passOver(reason: string): void;
}

export interface ValueReader {
  read(value: unknown): void;
  finish?(): void | Promise<void>;
}

/** A log is a sequence of JSON values: its lines, the items of its array, or its one document. */
export interface LogFormat {
  readonly name: string;
  /** Fits every line that holds usage, so that the others need no parsing for totals. */
  readonly bearsUsage?: RegExp;
  /** The line without a long field that is never read, or else undefined. */
  shorten?(line: Uint8Array): string | undefined;
  recognizes(value: unknown): boolean;
  open(sink: LogSink, path: string): ValueReader;
}
