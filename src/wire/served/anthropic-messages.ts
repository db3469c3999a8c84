import { z } from "zod";
import { blocksOf } from "../anthropic-messages.ts";
import { argumentsObject, argumentsText } from "../calls.ts";
import type { Body as RawBody } from "../verbatim.ts";
import {
  CacheControl,
  type Decoded,
  Description,
  Parts,
  type Protocol,
  requestBuilder,
  Schema,
  type Served,
  textOfParts,
  thinkingBlock,
} from "./protocol.ts";
import { traceMessages } from "./rewrite.ts";

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  tool_use_id: z.string().optional(),
  content: Parts.catch([]),
  cache_control: CacheControl,
});

const Blocks = z.preprocess(
  (given) => (typeof given === "string" ? [{ type: "text", text: given }] : given),
  z.array(Block),
);

const Body = z.object({
  model: z.string().default(""),
  stream: z.boolean().nullish(),
  system: Blocks.nullish(),
  messages: z.array(z.object({ role: z.string(), content: Blocks })).min(1),
  tools: z
    .array(
      z.object({
        name: z.string(),
        description: Description,
        input_schema: Schema,
        defer_loading: z.boolean().nullish(),
        cache_control: CacheControl,
      }),
    )
    .nullish(),
  cache_control: CacheControl,
});

/** Claude Code opens its system prompt with a line for Anthropic's billing, which is no part of what is cached. */
const BILLING_LINE = /^x-anthropic-billing-header:/;

function encode(
  model: string,
  {
    id,
    message,
    thinking,
    finish,
    inputTokens,
    outputTokens,
    cacheReadTokens = 0,
    cacheWriteTokens = 0,
  }: Served,
): ReturnType<Decoded["encode"]> {
  const { content: text, calls = [] } = message;
  const content = [
    ...(thinking ? [thinkingBlock(thinking)] : []),
    ...(text !== "" || calls.length === 0 ? [{ type: "text" as const, text }] : []),
    ...calls.map((call) => ({
      type: "tool_use" as const,
      id: call.id,
      name: call.name,
      input: argumentsObject(call),
    })),
  ];
  const ending = {
    stop_reason: calls.length > 0 ? "tool_use" : finish === "length" ? "max_tokens" : "end_turn",
    stop_sequence: null,
  };
  const usage = {
    input_tokens: inputTokens - cacheReadTokens - cacheWriteTokens,
    cache_creation_input_tokens: cacheWriteTokens,
    cache_read_input_tokens: cacheReadTokens,
    output_tokens: outputTokens,
  };
  const body = { id: `msg_${id}`, type: "message", role: "assistant", model, content, ...ending, usage };
  const events = [
    {
      type: "message_start",
      message: { ...body, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } },
    },
    ...content.flatMap((block, index) => {
      const [empty, ...deltas] =
        block.type === "text"
          ? [{ text: "" }, { type: "text_delta", text: block.text }]
          : block.type === "thinking"
            ? [
                { thinking: "", signature: "" },
                { type: "thinking_delta", thinking },
                { type: "signature_delta", signature: block.signature },
              ]
            : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: ending, usage },
    { type: "message_stop" },
  ];
  return { body, events: events.map((data) => ({ name: data.type, data })) };
}

/** A block as it came, with the message that held it. */
type Piece = { readonly turn: RawBody; readonly block: RawBody };

const piecesOf = (turn: RawBody): Piece[] =>
  (typeof turn.content === "string"
    ? [{ type: "text", text: turn.content }]
    : (turn.content as RawBody[])
  ).map((block) => ({ turn, block }));

function turnsOf(pieces: readonly Piece[]): RawBody[] {
  const turns: (RawBody & { content: RawBody[] })[] = [];
  for (const { turn, block } of pieces) {
    const last = turns.at(-1);
    if (last && last.role === turn.role) last.content.push(block);
    else turns.push({ ...turn, content: [block] });
  }
  return turns;
}

export const anthropicMessages: Protocol = {
  decode(given) {
    const { model, stream, system, messages: turns, tools, cache_control } = Body.parse(given);
    const { messages, breakpoints, say, reply, mark } = requestBuilder();
    for (const tool of tools ?? []) mark(tool.cache_control);
    function read(role: string, block: z.infer<typeof Block>): void {
      const { type, text = `[${type}]`, id = "", name = "" } = block;
      if (type.endsWith("thinking") || (role === "system" && BILLING_LINE.test(text))) return;
      if (type === "tool_use") reply("", [{ id, name, arguments: argumentsText(block.input) }]);
      else if (type === "tool_result")
        messages.push({ role: "tool", content: textOfParts(block.content), callId: block.tool_use_id });
      else if (role === "assistant") reply(text);
      else say(role, text);
      mark(block.cache_control ?? block.content.findLast((part) => part.cache_control)?.cache_control);
    }
    for (const block of system ?? []) read("system", block);
    const raw = given as RawBody & { messages: RawBody[] };
    const trace = traceMessages<Piece>(messages);
    for (const [index, { role, content }] of turns.entries()) {
      const pieces = piecesOf(raw.messages[index] as RawBody);
      for (const [at, block] of content.entries()) {
        read(role, block);
        trace.note(pieces[at] as Piece, block.type.endsWith("thinking"));
      }
    }
    mark(cache_control);
    // A deferred tool enters the prompt only once a search has named it.
    const found = new Set(
      turns.flatMap(({ content }) => content.flatMap((block) => block.content.map((part) => part.tool_name))),
    );
    const definitions = tools
      ?.filter(({ name, defer_loading }) => !defer_loading || found.has(name))
      .map(({ name, description, input_schema }) => ({
        name,
        description,
        parameters: input_schema,
      }));
    return {
      request: { messages, tools: definitions, caching: { breakpoints }, namedModel: model || undefined },
      streams: stream ?? false,
      withMessages(wanted) {
        const pieces = trace.piecesFor(wanted, {
          message: (message) =>
            piecesOf({
              role: message.role === "assistant" ? "assistant" : "user",
              content: blocksOf(message),
            }),
          result: ({ turn, block }, content) => ({ turn, block: { ...block, content } }),
        });
        return { ...raw, messages: turnsOf(pieces) };
      },
      encode: (served) => encode(model, served),
    };
  },
  refuse({ status, message, isOverflow }) {
    const type = status === 401 ? "authentication_error" : "invalid_request_error";
    const body = {
      type: "error",
      error: { type, message: isOverflow ? `prompt is too long: ${message}` : message },
    };
    return { body, event: { name: "error", data: body } };
  },
};
