import { z } from "zod";
import type { Message } from "../../conversation/messages.ts";
import { geminiProjectOf } from "../gemini-place.ts";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, isFields, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, ValueReader } from "./reader.ts";
import { REWOUND } from "./signs.ts";
import { createThread, type Thread } from "./thread.ts";

const responsesSchema = listOf(
  z
    .object({
      functionResponse: z.object({ id: text, name: text, response: z.looseObject({ output: text }) }),
    })
    .transform(({ functionResponse: { id, name, response } }) => ({
      id,
      name,
      text: response.output ?? argumentsOf(response),
    })),
);

const messageSchema = z.object({
  id: z.string(),
  type: text,
  timestamp: timeMs,
  content: anything,
  model: text,
  tokens: optional(
    z.object({ input: tokens, cached: tokens, output: tokens, thoughts: tokens, tool: tokens }),
  ),
  toolCalls: listOf(
    z.object({ id: text, name: text, args: anything, result: responsesSchema, timestamp: timeMs }),
  ),
});

/** The first line, a whole file of the older kind, or the fields of a `$set` line. */
const headSchema = z.object({ sessionId: text, projectHash: text, messages: listOf(messageSchema) });
const lineSchema = headSchema.extend({
  type: text,
  $set: optional(headSchema),
  $rewindTo: text,
  $patch: optional(z.looseObject({ updates: listOf(messageSchema), removeIds: listOf(z.string()) })),
});

type Logged = z.infer<typeof messageSchema>;

const SHOWN_TO_USER_ONLY = new Set(["info", "error", "warning"]);

/** Calls and their results are logged a second time among a message's parts. */
const wordsOf = (content: unknown, sink: LogSink): string =>
  textOf(
    [content ?? []]
      .flat()
      .filter((part) => !(isFields(part) && (part.functionCall || part.functionResponse || part.thought))),
    sink,
  );

function addReply(
  { id, timestamp, content, model, tokens, toolCalls }: Logged,
  thread: Thread,
  sink: LogSink,
): Message[] {
  const usage =
    tokens &&
    checkedUsage({
      inputTokens: tokens.input + tokens.tool,
      cacheReadTokens: tokens.cached,
      outputTokens: tokens.output + tokens.thoughts,
    });
  thread.request({ ids: [`${id}:${usage?.inputTokens}`], model, usage }, timestamp);
  const said = wordsOf(content, sink);
  thread.reply(said);
  const calls = toolCalls.map(({ id = "", name = "tool", args }) => ({
    id,
    name,
    arguments: argumentsOf(args),
  }));
  for (const call of calls) thread.call(call.id, call.name, call.arguments);
  const results = toolCalls.map(({ id: callId, result, timestamp }): Message => {
    const content = result.map((each) => each.text).join("\n");
    thread.result(callId, content, timestamp);
    return { role: "tool", content, callId };
  });
  return [{ role: "assistant", content: said, calls }, ...results];
}

function addPrompt({ content, timestamp }: Logged, thread: Thread, sink: LogSink): Message[] {
  const said = wordsOf(content, sink);
  // Words that come with a tool's result are the client's.
  const isNote = responsesSchema.parse(content).length > 0;
  thread.say(isNote ? "note" : "task", said, timestamp);
  return [{ role: "user", content: said, isNote }];
}

function open(sink: LogSink, path: string): ValueReader {
  const project = geminiProjectOf(path);
  /** A message is written again as it grows, so none is final before the end. */
  const messages = new Map<string, Logged>();
  /** Each message's id as it first came, and between them the ids that left the history at that point. */
  const events: (string | { dropped: ReadonlySet<string>; isRewind: boolean })[] = [];
  let held: string[] = [];
  let newestReply: Logged | undefined;

  /** A result keeps the text that it was first sent with. Where it is cut later, the recorded sizes show that. */
  function fillResults(
    reply: Logged | undefined,
    calls: readonly Pick<Logged["toolCalls"][number], "id" | "name" | "result">[],
  ): void {
    for (const { id, name, result } of calls) {
      const call = reply?.toolCalls.find(
        (each) => (id ? each.id === id : each.name === name) && each.result.length === 0,
      );
      if (call) call.result = result;
    }
  }

  function keep(message: Logged): void {
    const earlier = messages.get(message.id);
    const kept = { ...message, tokens: message.tokens ?? earlier?.tokens };
    for (const call of kept.toolCalls) {
      const first = earlier?.toolCalls.find(({ id }) => id && id === call.id)?.result;
      if (first?.length) call.result = first;
    }
    messages.set(message.id, kept);
    if (kept.type === "gemini" && (!earlier || earlier === newestReply)) newestReply = kept;
    if (kept.type === "user")
      fillResults(
        newestReply,
        responsesSchema.parse(kept.content).map((each) => ({ ...each, result: [each] })),
      );
    if (earlier) return;
    events.push(message.id);
    held.push(message.id);
  }

  function drop(ids: readonly string[], isRewind = false): void {
    const dropped = new Set(ids);
    held = held.filter((id) => !dropped.has(id));
    if (dropped.size > 0) events.push({ dropped, isRewind });
  }

  function readLine({ $set, $rewindTo, $patch, ...head }: z.infer<typeof lineSchema>): void {
    if ($rewindTo !== undefined) drop(held.slice(Math.max(0, held.indexOf($rewindTo))), true);
    if ($patch) {
      for (const update of [messageSchema.safeParse($patch).data ?? [], $patch.updates].flat())
        fillResults(messages.get(update.id), update.toolCalls);
      drop($patch.removeIds);
    }
    const listed = ($set ?? head).messages;
    const ids = new Set(listed.map(({ id }) => id));
    if ($set && ids.size > 0) drop(held.filter((id) => !ids.has(id)));
    for (const each of listed) keep(each);
    sink.describe({ id: head.sessionId, project: project ?? head.projectHash?.slice(0, 8) });
  }

  return {
    read(value) {
      const message = messageSchema.safeParse(value).data;
      if (message) return keep(message);
      const line = lineSchema.safeParse(value).data;
      const isKnown = line && !line.type && (line.$set ?? line.$rewindTo ?? line.$patch ?? line.sessionId);
      if (isKnown) readLine(line);
      else sink.passOver("unreadable line");
    },
    finish() {
      const thread = createThread("", sink);
      const history = new Map<string, Message[]>();
      for (const event of events) {
        if (typeof event !== "string") {
          // What was dropped had been billed all the same.
          const lost = [...event.dropped].flatMap((id) => history.get(id) ?? []);
          for (const id of event.dropped) history.delete(id);
          if (lost.some(({ content }) => content !== "")) thread.cut([...history.values()].flat());
          if (event.isRewind) thread.notice(REWOUND);
          continue;
        }
        const message = messages.get(event) as Logged;
        const { type } = message;
        if (type === "gemini" || type === "user")
          history.set(event, (type === "user" ? addPrompt : addReply)(message, thread, sink));
        else if (!SHOWN_TO_USER_ONLY.has(type ?? "")) sink.passOver(unknownType(type));
      }
      thread.cut();
    },
  };
}

const signature = z.union([
  z.object({ sessionId: z.string(), projectHash: z.string() }),
  z.object({ id: z.string(), type: z.literal("gemini") }),
]);

export const geminiCli: LogFormat = {
  name: "gemini-cli",
  recognizes: (line) => signature.safeParse(line).success,
  open,
};
