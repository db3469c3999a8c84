import type { Part as PrefixPart } from "../conversation/itemise.ts";
import type { Entry } from "../conversation/transcript.ts";
import type {
  LimitReading,
  LoggedRequest,
  RecordedCost,
  RecordedRun,
  RecordedUsage,
  RequestFacts,
  SideBill,
} from "./formats/reader.ts";

/** A line that some edit quotes, by its number in the conversation, and how much of a text's head or tail holds it. */
export interface Mark {
  readonly line: number;
  readonly inHead: number;
  readonly inTail: number;
}

/** A piece of a prompt, without its text. A tool's call and its result are two, as masking changes only the second. */
export interface Part {
  /** `unlogged` is input that the provider counted and the log does not show, such as thinking. */
  readonly role: "prefix" | "task" | "note" | "reply" | "call" | "result" | "unlogged";
  /** A short name that stands for its text, and stays when its size is revised. */
  readonly content: string;
  readonly characters: number;
  /** As the conversation's `count` gives it. */
  readonly localTokens: number;
  /** Its share of the recorded input. */
  readonly tokens: number;
  readonly marks: readonly Mark[];
  /** For a result: its tool's name, and whether it says that a command failed. */
  readonly tool: string | undefined;
  readonly isFailure: boolean;
  /** Only where the text was asked for. */
  readonly entry: Entry | undefined;
}

/** A line that an edit quoted, with the newest part of the real request that held it. */
export interface Need {
  readonly line: number;
  readonly source: Part;
}

/** Something that a provider billed: a request, or a call that the log holds no messages of. */
export interface Billed extends Pick<RequestFacts, "tier" | "isUsOnly" | "effort" | "branch"> {
  /** The log's format, such as `claude-code`. */
  readonly client: string;
  readonly model: string | undefined;
  /** When it was first made, which sets the day's rates. Undefined where the log has no times. */
  readonly sentMs: number | undefined;
  /** The same, or else the time of its file. */
  readonly atMs: number;
  /** The client asked for a one-hour cache. */
  readonly hourLong: boolean;
  readonly usage: RecordedUsage | undefined;
  /** What the client says that this model cost, over the whole session. */
  readonly modelCost?: RecordedCost | undefined;
  /** False for a copy of an earlier request, and for one before `--since`. It still fills the history and the cache. */
  readonly isCounted: boolean;
}

/** What a request carries. Its conversation's prefix, the earlier turns and its opening add up to `inputTokens`. */
export interface Sizes {
  readonly inputTokens: number;
  /** What the user's side added for it. */
  readonly opening: readonly Part[];
  /** The reply, each call with its result, and what the next request's size leaves unexplained. */
  readonly answer: readonly Part[];
  readonly startsTask: boolean;
  /** What the text of the reply and its calls comes to. */
  readonly replyTokens: number;
  /** Earlier parts that it carries at a smaller size. */
  readonly revised: readonly Part[];
  /** The place of that change is unknown, so no more than the fixed prefix is taken to be cached. */
  readonly isRewritten: boolean;
  /** What each edit in its reply needed. */
  readonly edits: readonly (readonly Need[])[];
  /** Its shell commands that write a file without quoting it, so that what they needed is unknown. */
  readonly unseenEdits: number;
}

export interface Request extends Billed, Sizes, Pick<LoggedRequest, "signs" | "missReason"> {
  /** Its place in its thread, from 1. `number` counts only the requests that are counted, as a user sees them. */
  readonly depth: number;
  readonly number: number;
  /** Since its thread began, and since the thread's previous request or renewal of its cache. */
  readonly atSeconds: number;
  readonly idleSeconds: number;
  readonly modelChanged: boolean;
  /** The client was started again just before. */
  readonly resumed: boolean;
  /** In a run: its place among its arm's answered calls. */
  readonly callIndex: number | undefined;
}

export type SideCall = Billed &
  Pick<SideBill, "usage" | "sums" | "reportedUsd" | "isWarming"> & { readonly editCount: number };

/** Requests that each go on from the one before, up to the thread's next compaction. */
export interface Conversation {
  readonly path: string;
  readonly thread: string;
  readonly isSubagent: boolean;
  readonly requests: readonly Request[];
  /** After a compaction: the thread's last request before it. */
  readonly earlier: Request | undefined;
  /** The system prompt and tool definitions, then any summary that the log leaves out. */
  readonly prefix: readonly [fixed: Part, unlogged: Part];
  /** Tokens in a text: estimated where the log has counts to share out, and else by the tokenizer. */
  count(text: string): number;
  /** The provider's tokens for each of those. */
  readonly ratio: number;
  /** Only where the text was asked for. */
  readonly text: { readonly system: string; findMarks(text: string): readonly Mark[] } | undefined;
}

/** A reading of a limit, from when it was first logged to when it last was. */
export type HeldLimit = Omit<LimitReading, "atMs"> & { readonly firstMs: number; lastMs: number };

/** What is known of a session apart from its requests. It holds no text of a prompt. */
export interface SessionFacts {
  readonly source: string;
  readonly client: string;
  /** Which of a file's several sessions it is. */
  readonly label: string | undefined;
  readonly id: string | undefined;
  /** The folder that the agent worked in. */
  readonly project: string | undefined;
  /** Of the client. */
  readonly version?: string | undefined;
  /** The git branch that it began on. */
  readonly branch?: string | undefined;
  /** Lines and images that were left out, by reason. */
  readonly passedOver: Readonly<Record<string, number>>;
  readonly limits: readonly HeldLimit[];
  /** Requests that are not counted, by reason. */
  readonly copies: number;
  readonly tooEarly: number;
}

/** A log with its subagents' logs, or one arm of a run in one trial, as sizes and usage. */
export interface Session {
  readonly facts: SessionFacts;
  /** Those of one thread come in order. */
  readonly conversations: readonly Conversation[];
  readonly sideCalls: readonly SideCall[];
  /** Each tool or server that the model was offered, with the tokens of it that the log shows. */
  readonly offered: Readonly<Record<string, number>>;
  /** What its main conversation opens with before the user speaks, where the log holds that. Estimated. */
  readonly preamble: readonly PrefixPart[];
  readonly run: RecordedRun | undefined;
}

export const requestsIn = ({ conversations }: Session): Request[] =>
  conversations.flatMap(({ requests }) => requests);
