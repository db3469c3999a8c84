import { type Message, type ToolCall, textOf } from "../../conversation/messages.ts";
import { asMessage } from "../../conversation/reply.ts";
import { sum } from "../../core/sum.ts";
import type { LoggedRequest, LogSink, RequestFacts, Sign } from "./reader.ts";

/** A request whose facts a later line may still replace. */
export type OpenRequest = { -readonly [Key in keyof LoggedRequest]: LoggedRequest[Key] };

/** Turns the events of one thread, in any format, into conversations of requests. */
export interface Thread {
  readonly name: string;
  /** Text from the user's side: a task, or a note that the client added. */
  say(kind: "task" | "note", text: string, atMs?: number): void;
  /** Starts the next request. What the model says from here on belongs to it. */
  request(facts: RequestFacts, atMs?: number): OpenRequest;
  reply(text: string): void;
  call(id: string | undefined, name: string, call: string): void;
  result(id: string | undefined, text: string, atMs?: number): void;
  resume(): void;
  notice(sign: Sign): void;
  /** The client has sent the conversation again, only to keep it in the cache. */
  warm(atMs: number | undefined): void;
  /** Whether a request was made since the last cut. */
  hasBegun(): boolean;
  /** Ends the conversation: the next request carries none of its turns, but for the messages given. */
  cut(kept?: readonly Message[]): void;
}

/** Several times what text averages, so a request with fewer tokens than this allows has lost most of it. */
const MAX_CHARACTERS_PER_TOKEN = 16;
/** Far more than any context window holds. It bounds the memory that a conversation with recorded sizes takes. */
const MAX_CONVERSATION_CHARACTERS = 32_000_000;

/** Whether recorded sizes show a compaction that the log does not mark. */
function wasCompacted(inputTokens: number, previousTokens: number, heldCharacters: number): boolean {
  const lostText = heldCharacters > inputTokens * MAX_CHARACTERS_PER_TOKEN;
  if (inputTokens >= previousTokens) return lostText && heldCharacters > MAX_CONVERSATION_CHARACTERS;
  return lostText || inputTokens < previousTokens / 2;
}

export function createThread(name: string, sink: LogSink, system = ""): Thread {
  let requests: OpenRequest[] = [];
  /** What has come since the latest reply. */
  let pending: Message[] = [];
  let lastInputMs: number | undefined;
  let resumed = false;
  let signs: Sign[] | undefined;
  let warmedMs: number | undefined;
  let heldCharacters = 0;

  function emit(): void {
    const unbilled = requests.filter(({ usage }) => !usage);
    if (unbilled.length < requests.length) for (const _ of unbilled) sink.passOver("reply with no usage");
    if (requests.length > 0) sink.conversation({ thread: name, system, requests });
    requests = [];
    heldCharacters = 0;
  }

  function hear(message: Message, atMs: number | undefined): void {
    pending.push(message);
    lastInputMs = atMs ?? lastInputMs;
  }

  /** Before a conversation's first request, what the model said is history that the conversation starts with. */
  function extendReply(text: string, calls: readonly ToolCall[]): void {
    const latest = requests.at(-1);
    if (!latest) {
      pending.push({ role: "assistant", content: text, calls });
      return;
    }
    const { outcome } = latest;
    const joined = [outcome.text, text].filter(Boolean).join("\n");
    latest.outcome = {
      kind: "reply",
      text: joined,
      finish: "stop",
      calls: [...(outcome.calls ?? []), ...calls],
    };
  }

  return {
    name,
    say: (kind, content, atMs) => hear({ role: "user", content, isNote: kind === "note" }, atMs),
    request(facts, atMs) {
      const parent = requests.at(-1);
      let added = parent ? [asMessage(parent.outcome), ...pending] : pending;
      heldCharacters += sum(added, (message) => textOf(message).length);
      if (
        facts.usage &&
        wasCompacted(facts.usage.inputTokens, parent?.usage?.inputTokens ?? 0, heldCharacters)
      ) {
        emit();
        added = pending.filter(({ role }) => role !== "tool");
      }
      const outcome = { kind: "reply", text: "", finish: "stop" } as const;
      // A cache's lifetime runs from the start of a request, which is when its last input was logged.
      const sent = { atMs: lastInputMs ?? atMs, added, outcome, resumed, signs, warmedMs };
      // Spreading objects of several shapes is many times slower.
      const request = Object.assign(sent, facts);
      requests.push(request);
      pending = [];
      lastInputMs = signs = warmedMs = undefined;
      resumed = false;
      return request;
    },
    reply: (text) => extendReply(text, []),
    call: (id = "", name, call) => extendReply("", [{ id, name, arguments: call }]),
    result: (callId = "", content, atMs) => hear({ role: "tool", content, callId }, atMs),
    resume() {
      resumed = true;
    },
    notice(sign) {
      signs ??= [];
      if (!signs.some(({ text }) => text === sign.text)) signs.push(sign);
    },
    warm(atMs) {
      warmedMs = atMs;
    },
    hasBegun: () => requests.length > 0,
    cut(kept = []) {
      emit();
      pending = [...kept];
    },
  };
}
