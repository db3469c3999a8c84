import type { Purpose, TextMessage } from "../conversation/messages.ts";
import type { Entry, Excerpt, Turn } from "../conversation/transcript.ts";
import type { Repo } from "../repo/snapshot.ts";

/** What the primary price's prompt cache will do with the coming request. It tells nothing of later ones. */
export interface CacheOutlook {
  /** Price of a cached token, as a multiple of a fresh one; 1 where there is no cache. */
  readonly readFactor: number;
  /** Price of a token written to the cache, as a multiple of a fresh one. */
  readonly writeFactor: number;
  /** Shortest prefix that is cached. */
  readonly minPrefixTokens: number;
  /** True when what earlier requests cached is gone, so that a rewrite costs nothing extra. */
  readonly expired: boolean;
}

export interface HistoryView {
  /** Index of the coming turn, which is also the number of turns before it. */
  readonly turn: number;
  /** What the history part returned last time, followed by the newest turn. */
  readonly history: readonly Turn[];
  readonly cache: CacheOutlook;
  /** True where the select part sends a file again as soon as it leaves the history. */
  readonly resendsFiles?: boolean;
  /** True where the coming request opens a new task, and false between the tool rounds of one. */
  readonly startsTask?: boolean;
}

export interface SelectView {
  readonly task: string;
  readonly repo: Repo;
  /** The history that goes with this request, after the history part has run. */
  readonly history: readonly Turn[];
  /** The conventions file, which the layout sends whatever is selected. */
  readonly conventionsPath: string | undefined;
}

export interface Helpers {
  /** Tokens in a text, by the run's tokenizer. */
  count(text: string): number;
  /** An entry's tokens, where they are known without rendering it. */
  readonly countEntry?: (entry: Entry) => number;
  /** Cuts a result to its head and tail, where it is known only by its size. */
  readonly cutResult?: (result: string, maxTokens: number) => string;
  /** Calls the helper model. The call is journalled, counted and priced. */
  ask(messages: readonly TextMessage[], purpose?: Exclude<Purpose, "step">): Promise<string>;
}

export interface Selection {
  readonly excerpts: readonly Excerpt[];
  /** The task in words that stand alone. It is sent beside the user's own, never in place of them. */
  readonly restatedTask?: string;
  /** Files to name beside the task, without sending them. */
  readonly namedFiles?: readonly string[];
}

export interface SelectPart {
  (view: SelectView, helpers: Helpers): Selection | Promise<Selection>;
  /** Set by a part that sends the whole repo: at every step, or as it changes or leaves the history. */
  readonly sends?: "all" | "changed";
}

/** Returns the turns to keep. Turns and entries that it leaves alone keep their identity. */
export interface HistoryPart {
  (view: HistoryView, helpers: Helpers): readonly Turn[] | Promise<readonly Turn[]>;
  /** Set by a part that never changes anything. */
  readonly keepsAll?: boolean;
}

export interface SessionView {
  readonly task: string;
  /** The step before, as one turn with that step's index. */
  readonly previous: Turn;
  /** What the part returned last time. */
  readonly records: readonly string[];
}

/** A new conversation, the text that opens it, and the records to carry on. */
export interface Restart {
  readonly records: readonly string[];
  readonly opening?: string;
}

/** Acts between steps. Undefined lets the conversation go on. */
export type SessionPart = (
  view: SessionView,
  helpers: Helpers,
) => Restart | undefined | Promise<Restart | undefined>;

export type Layout = "plain" | "stable";

export interface Strategy {
  /** The text that the user typed. */
  readonly name: string;
  /** The full recipe, or a hash of the module's source: equal only for the same behaviour. */
  readonly recipe: string;
  /** A built-in agent's name, or the path of an agent file. */
  readonly agent: string;
  readonly select: SelectPart;
  readonly history: HistoryPart;
  readonly layout: Layout;
  readonly session: SessionPart;
  /** A built-in add-on's name, or the path of an add-on file. */
  readonly addOn?: string | undefined;
  /** The model of this arm, where it is not the run's. */
  readonly model?: string | undefined;
}
