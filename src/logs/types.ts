import type { Exchange, Reply } from "../conversation/exchange.ts";

/** As the provider reported it. Input includes what was read from and written to the cache. */
export interface RecordedUsage {
  readonly inputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly outputTokens: number;
  /** The part of the writes that was stored for an hour. */
  readonly hourWriteTokens: number;
}

export interface RequestFacts {
  /** A copy of the request in another file shares at least one of these. */
  readonly ids: readonly string[];
  readonly model: string | undefined;
  readonly usage: RecordedUsage | undefined;
  /** Whether the client asked for a one-hour cache, where this request shows it. */
  readonly hourLong?: boolean | undefined;
  /** When the request was really made, where a fork has stamped its copy anew. */
  readonly originalMs?: number | undefined;
}

export interface LoggedRequest extends Exchange, RequestFacts {
  readonly outcome: Reply;
  /** When it was sent, by the log's clock. */
  readonly atMs: number | undefined;
  /** True when the client was started again just before. */
  readonly resumed: boolean;
}

/** Requests that each carry all the earlier ones: a conversation up to its next compaction. */
export interface Stretch {
  /** Tells a file's main conversation from its subagents'. A thread's stretches come in order. */
  readonly thread: string;
  /** The system prompt and tool definitions, for logs that hold them and no usage. */
  readonly system: string;
  readonly requests: readonly LoggedRequest[];
}

/** Where a reader puts what it finds. */
export interface LogSink {
  stretch(stretch: Stretch): void;
  /** Counts something that was left out, under a reason that holds no prompt text. */
  passOver(reason: string): void;
}

export interface LineReader {
  read(line: unknown): void;
  finish(): void;
}

/** A log of one JSON value a line, which is streamed. */
export interface LineFormat {
  readonly name: string;
  recognizes(line: unknown): boolean;
  open(sink: LogSink): LineReader;
}
