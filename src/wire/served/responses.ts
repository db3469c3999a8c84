import { z } from "zod";
import type { Message, ToolCall, ToolDefinition } from "../../conversation/messages.ts";
import { argumentsObject, argumentsText } from "../calls.ts";
import { flatName, itemsOf } from "../responses.ts";
import type { Body as RawBody } from "../verbatim.ts";
import {
  type Decoded,
  Description,
  Parts,
  type Protocol,
  reasoningItem,
  refuseAsOpenAi,
  requestBuilder,
  Schema,
  type Served,
  textOfParts,
} from "./protocol.ts";
import { traceMessages } from "./rewrite.ts";

const PlainTool = z.object({
  type: z.string(),
  name: z.string().optional(),
  description: Description,
  parameters: Schema,
});
const Tools = z.array(PlainTool.extend({ tools: z.array(PlainTool).optional() })).nullish();

const Item = z.object({
  type: z.string().default("message"),
  role: z.string().default("user"),
  content: Parts.catch([]),
  call_id: z.string().default(""),
  name: z.string().default(""),
  namespace: z.string().nullish(),
  arguments: z.unknown().optional(),
  input: z.unknown().optional(),
  output: Parts.catch([]),
  tools: Tools.catch(undefined),
});

const Body = z.object({
  model: z.string().default(""),
  stream: z.boolean().nullish(),
  store: z.boolean().nullish(),
  instructions: Description,
  input: z.preprocess((given) => (typeof given === "string" ? [{ content: given }] : given), z.array(Item)),
  tools: Tools,
  previous_response_id: z.string().nullish(),
  prompt_cache_retention: z.string().nullish(),
});

/** A tool as the backends get it, and as the program knows it. */
interface Offered {
  readonly definition: ToolDefinition;
  readonly name: string;
  readonly namespace: string | undefined;
  /** It takes free text, which a backend can only give as an argument. */
  readonly isCustom: boolean;
}

const FREE_TEXT = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };
const MAX_STORED_RESPONSES = 64;

/** Tools that the provider would run itself, such as web search, have no name and are left out. */
function offeredIn(tools: z.infer<typeof Tools>, namespace?: string): Offered[] {
  return (tools ?? []).flatMap(({ type, name, description, parameters, tools: inner }) => {
    if (inner) return offeredIn(inner, name);
    if (name === undefined) return [];
    const isCustom = type === "custom";
    const definition = {
      name: flatName(namespace, name),
      description,
      parameters: isCustom ? FREE_TEXT : parameters,
    };
    return [{ definition, name, namespace, isCustom }];
  });
}

function callItem(call: ToolCall, offered: readonly Offered[]) {
  const {
    name = call.name,
    namespace,
    isCustom,
  } = offered.find(({ definition }) => definition.name === call.name) ?? {};
  const named = { id: `fc_${call.id}`, call_id: call.id, name, namespace, status: "completed" };
  return isCustom
    ? { type: "custom_tool_call" as const, ...named, input: argumentsText(argumentsObject(call).input) }
    : { type: "function_call" as const, ...named, arguments: call.arguments };
}

function encode(model: string, offered: readonly Offered[], served: Served): ReturnType<Decoded["encode"]> {
  const {
    id,
    message: { content: text, calls = [] },
    inputTokens,
    outputTokens,
  } = served;
  const part = { type: "output_text", text, annotations: [] };
  const said = {
    type: "message" as const,
    id: `msg_${id}`,
    role: "assistant",
    status: "completed",
    content: [part],
  };
  const output = [
    ...(served.thinking ? [{ ...reasoningItem(served.thinking), id: `rs_${id}` }] : []),
    ...(text !== "" || calls.length === 0 ? [said] : []),
    ...calls.map((call) => callItem(call, offered)),
  ];
  const usage = {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: served.cacheReadTokens ?? 0 },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: inputTokens + outputTokens,
  };
  const body = {
    id: `resp_${id}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model,
    status: "completed",
    error: null,
    output,
    usage,
  };

  function eventsOf(item: (typeof output)[number], output_index: number): { type: string }[] {
    const at = { item_id: item.id, output_index };
    const added = (empty: object) => ({
      type: "output_item.added",
      output_index,
      item: { ...item, ...empty, status: "in_progress" },
    });
    const inPart = { ...at, content_index: 0 };
    const events =
      item.type === "message"
        ? [
            added({ content: [] }),
            { type: "content_part.added", ...inPart, part: { ...part, text: "" } },
            { type: "output_text.delta", ...inPart, delta: text },
            { type: "output_text.done", ...inPart, text },
            { type: "content_part.done", ...inPart, part },
          ]
        : item.type === "function_call"
          ? [
              added({ arguments: "" }),
              { type: "function_call_arguments.delta", ...at, delta: item.arguments },
              { type: "function_call_arguments.done", ...at, name: item.name, arguments: item.arguments },
            ]
          : [added({})];
    return [...events, { type: "output_item.done", output_index, item } as { type: string }];
  }

  const events = [
    { type: "created", response: { ...body, status: "in_progress", output: [], usage: null } },
    ...output.flatMap(eventsOf),
    { type: "completed", response: body },
  ].map((event, sequence_number) => ({ ...event, type: `response.${event.type}`, sequence_number }));
  return { body, events: events.map((data) => ({ name: data.type, data })) };
}

/** It has state, since a client may send only what follows an earlier response. */
export function responses(): Protocol {
  const stored = new Map<string, readonly Message[]>();
  const isKnown = ({ previous_response_id: id }: z.infer<typeof Body>): boolean => !id || stored.has(id);
  const schema = Body.refine(
    isKnown,
    `previous_response_id is not among the last ${MAX_STORED_RESPONSES} responses`,
  );
  return {
    decode(given) {
      const { model, stream, store, instructions, input, tools, ...more } = schema.parse(given);
      const { messages, say, reply } = requestBuilder();
      say("system", instructions);
      const start = messages.length;
      for (const earlier of stored.get(more.previous_response_id ?? "") ?? []) messages.push(earlier);
      const raw = given as RawBody;
      const pieces: RawBody[] = Array.isArray(raw.input) ? raw.input : [{ role: "user", content: raw.input }];
      const trace = traceMessages<RawBody>(messages);
      for (const [at, { type, role, content, call_id: id, name, namespace, ...item }] of input.entries()) {
        const written = type === "custom_tool_call" ? { input: item.input } : item.arguments;
        if (type.endsWith("_call"))
          reply("", [{ id, name: flatName(namespace, name), arguments: argumentsText(written) }]);
        else if (type.endsWith("_output"))
          messages.push({ role: "tool", content: textOfParts(item.output), callId: id });
        else if (type === "message" && role === "assistant") reply(textOfParts(content));
        else if (type.endsWith("message")) say(role, textOfParts(content));
        trace.note(pieces[at] as RawBody, type === "reasoning");
      }
      const offered = [tools, ...input.map((item) => item.tools)].flatMap((each) => offeredIn(each));
      const caching = { lastsADay: more.prompt_cache_retention === "24h" };
      function remember(id: string, message: Message): void {
        if (store !== false) stored.set(id, [...messages.slice(start), message]);
        if (stored.size > MAX_STORED_RESPONSES) stored.delete(stored.keys().next().value as string);
      }
      return {
        request: {
          messages,
          tools: offered.map(({ definition }) => definition),
          caching,
          namedModel: model || undefined,
        },
        streams: stream ?? false,
        remember,
        withMessages: (wanted) => ({
          ...raw,
          input: trace.piecesFor(wanted, {
            message: itemsOf,
            result: (item, output) => ({ ...item, output }),
          }),
        }),
        encode(served) {
          remember(`resp_${served.id}`, served.message);
          return encode(model, offered, served);
        },
      };
    },
    refuse(problem) {
      const body = refuseAsOpenAi(problem);
      const data = { type: "response.failed", response: { status: "failed", ...body } };
      return { body, event: { name: data.type, data } };
    },
  };
}
