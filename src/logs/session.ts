import type { Exchange, Reply } from "../conversation/exchange.ts";
import type { Request as Sent } from "../conversation/messages.ts";
import type {
  LoggedConversation,
  LoggedRequest,
  RecordedCost,
  RecordedRun,
  RecordedUsage,
  RequestFacts,
  SideBill,
} from "./formats/reader.ts";

/** Something that a provider billed: a request, or a call that the log holds no messages of. */
export interface Billed extends Pick<RequestFacts, "tier" | "isUsOnly" | "branch"> {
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

export interface Request extends Billed, Exchange, Pick<LoggedRequest, "signs" | "missReason"> {
  readonly outcome: Reply;
  /** Since its thread began, and since the thread's previous request or renewal of its cache. */
  readonly atSeconds: number;
  readonly idleSeconds: number;
  readonly modelChanged: boolean;
  /** The client was started again just before. */
  readonly resumed: boolean;
  /** In a run: its place among its arm's answered calls. */
  readonly callIndex: number | undefined;
}

export type SideCall = Billed & Pick<SideBill, "usage" | "sums" | "reportedUsd" | "isWarming" | "calls">;

/** Requests that each go on from the one before, up to the thread's next compaction. */
export interface Conversation extends Pick<LoggedConversation, "thread" | "system"> {
  readonly path: string;
  readonly isSubagent: boolean;
  readonly requests: readonly Request[];
}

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
  /** Requests that are not counted, by reason. */
  readonly copies: number;
  readonly tooEarly: number;
}

/** A log with its subagents' logs, or one arm of a run in one trial. Plain data. */
export interface Session {
  readonly facts: SessionFacts;
  /** Those of one thread come in order. */
  readonly conversations: readonly Conversation[];
  readonly sideCalls: readonly SideCall[];
  /** Each tool or server that the model was offered, with whatever text of it the log shows. */
  readonly offered: Readonly<Record<string, string>>;
  /** What its main conversation opens with before the user speaks, where the log holds that. */
  readonly preamble?: Sent | undefined;
  readonly run: RecordedRun | undefined;
}

/** What a session's figures count. */
export const countedIn = ({ conversations, sideCalls }: Session): (Request | SideCall)[] =>
  [...conversations.flatMap(({ requests }) => requests), ...sideCalls].filter(({ isCounted }) => isCounted);
