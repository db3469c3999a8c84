import { type Entry, renderEntry } from "../conversation/transcript.ts";
import type { LoggedRequest, LogSink, RequestFacts } from "./types.ts";

type ToolEntry = { kind: "tool"; name: string; call: string; result: string };

/** A request whose facts a later line may still replace. */
export type OpenRequest = { -readonly [Key in keyof LoggedRequest]: LoggedRequest[Key] };

/** Turns the events of one conversation, in any format, into stretches of requests. */
export interface Thread {
  /** Text from the user's side: a task, or a note that the client added. */
  say(kind: "task" | "note", text: string, atMs?: number): void;
  /** Starts the next request. What the model says from here on belongs to it. */
  request(facts: RequestFacts, atMs?: number): OpenRequest;
  reply(text: string): void;
  call(id: string | undefined, name: string, call: string): void;
  result(id: string | undefined, text: string, atMs?: number): void;
  resume(): void;
  /** Ends the stretch: the next request carries none of its turns. */
  cut(): void;
}

/** Several times what text averages, so a request with fewer tokens than this allows has lost most of it. */
const MAX_CHARACTERS_PER_TOKEN = 16;
/** Far more than any context window holds. It bounds the memory that a conversation with recorded sizes takes. */
const MAX_STRETCH_CHARACTERS = 32_000_000;

/** Whether recorded sizes show a compaction that the log does not mark. */
function wasCompacted(inputTokens: number, previousTokens: number, heldCharacters: number): boolean {
  const lostText = heldCharacters > inputTokens * MAX_CHARACTERS_PER_TOKEN;
  if (inputTokens >= previousTokens) return lostText && heldCharacters > MAX_STRETCH_CHARACTERS;
  return lostText || inputTokens < previousTokens / 2;
}

const lengthOf = (entries: readonly Entry[]): number =>
  entries.reduce((sum, entry) => sum + renderEntry(entry).length, 0);

export function createThread(name: string, sink: LogSink, system = ""): Thread {
  let requests: OpenRequest[] = [];
  let opening: Entry[] = [];
  let answer: Entry[] | undefined;
  const calls = new Map<string | undefined, ToolEntry>();
  let lastInputMs: number | undefined;
  let resumed = false;
  let heldCharacters = 0;

  function emit(): void {
    const unbilled = requests.filter(({ usage }) => !usage);
    if (unbilled.length < requests.length) for (const _ of unbilled) sink.passOver("reply with no usage");
    if (requests.length > 0) sink.stretch({ thread: name, system, requests });
    requests = [];
    heldCharacters = 0;
    answer = undefined;
    calls.clear();
  }

  function say(kind: "task" | "note", text: string, atMs?: number): void {
    if (text !== "") opening.push({ kind, text });
    lastInputMs = atMs ?? lastInputMs;
  }

  return {
    say,
    request(facts, atMs) {
      const previousTokens = requests.at(-1)?.usage?.inputTokens ?? 0;
      heldCharacters += lengthOf(answer ?? []) + lengthOf(opening);
      if (facts.usage && wasCompacted(facts.usage.inputTokens, previousTokens, heldCharacters)) emit();
      answer = [];
      calls.clear();
      // A cache's lifetime runs from the start of a request, which is when its last input was logged.
      const request = { ...facts, atMs: lastInputMs ?? atMs, opening, answer, resumed };
      requests.push(request);
      opening = [];
      lastInputMs = undefined;
      resumed = false;
      return request;
    },
    reply(text) {
      (answer ?? opening).push({ kind: "reply", text });
    },
    call(id, name, call) {
      const entry: ToolEntry = { kind: "tool", name, call, result: "" };
      (answer ?? opening).push(entry);
      calls.set(id, entry);
    },
    result(id, text, atMs) {
      const entry = calls.get(id);
      if (entry) entry.result = text;
      // A result whose call is not in the last reply cannot be trimmed with it.
      say("note", entry ? "" : text, atMs);
    },
    resume() {
      resumed = true;
    },
    cut() {
      emit();
      opening = [];
    },
  };
}
