import { z } from "zod";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, textOf, unknownType } from "./plain-fields.ts";
import type { LogFormat, LogSink, ValueReader } from "./reader.ts";
import { createThread, type Thread } from "./thread.ts";

const resultSchema = listOf(
  z.object({ functionResponse: z.object({ response: z.looseObject({ output: text }) }) }),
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
    z.object({ id: text, name: text, args: anything, result: resultSchema, timestamp: timeMs }),
  ),
});

/** The first line, a whole file of the older kind, or the fields of a `$set` patch. */
const headSchema = z.object({ sessionId: text, projectHash: text, messages: listOf(messageSchema) });
const lineSchema = headSchema.extend({ type: text, $set: optional(headSchema) });

type Message = z.infer<typeof messageSchema>;

const SHOWN_TO_USER_ONLY = new Set(["info", "error", "warning"]);

function addReply(
  { id, timestamp, content, model, tokens, toolCalls }: Message,
  thread: Thread,
  sink: LogSink,
): void {
  const usage =
    tokens &&
    checkedUsage({
      inputTokens: tokens.input + tokens.tool,
      cacheReadTokens: tokens.cached,
      outputTokens: tokens.output + tokens.thoughts,
    });
  thread.request({ ids: [`${id}:${usage?.inputTokens}`], model, usage }, timestamp);
  thread.reply(textOf(content, sink));
  for (const call of toolCalls) {
    const responses = call.result.map(
      ({ functionResponse: { response } }) => response.output ?? argumentsOf(response),
    );
    thread.call(call.id, call.name ?? "tool", argumentsOf(call.args));
    thread.result(call.id, responses.join("\n"), call.timestamp);
  }
}

function open(sink: LogSink): ValueReader {
  /** A message is written again as it grows, so none is final before the end. */
  const messages = new Map<string, Message>();
  const keep = (message: Message): void => {
    messages.set(message.id, { ...message, tokens: message.tokens ?? messages.get(message.id)?.tokens });
  };

  return {
    read(value) {
      const message = messageSchema.safeParse(value).data;
      if (message) return keep(message);
      const line = lineSchema.safeParse(value).data;
      if (!line || line.type) return sink.passOver("unreadable line");
      sink.describe({ id: line.sessionId, project: line.projectHash?.slice(0, 8) });
      for (const each of (line.$set ?? line).messages) keep(each);
    },
    finish() {
      const thread = createThread("", sink);
      for (const message of messages.values()) {
        const { type } = message;
        if (type === "gemini") addReply(message, thread, sink);
        else if (type === "user") thread.say("task", textOf(message.content, sink), message.timestamp);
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
