import { z } from "zod";
import { tierNamed } from "../conversation/cost-terms.ts";
import type { Reply } from "../conversation/exchange.ts";
import type { Message } from "../conversation/messages.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";
import { argumentsText, type ChatRequest, echoOf, objectIn } from "./calls.ts";
import { keepingTools, type MakerCodec } from "./maker.ts";
import type { Body } from "./verbatim.ts";

/** A tool in a namespace, under the one name by which the other protocols know it. */
export const flatName = (namespace: string | null | undefined, name: string): string =>
  namespace && namespace !== "functions" ? `${namespace}__${name}` : name;

export function itemsOf({ role, content, calls = [], callId, echo }: Message): Body[] {
  if (role === "tool") return [{ type: "function_call_output", call_id: callId, output: content }];
  const part = { type: role === "assistant" ? "output_text" : "input_text", text: content };
  return [
    ...((objectIn(echo)?.reasoning_items as Body[] | undefined) ?? []),
    ...(content !== "" || calls.length === 0 ? [{ type: "message", role, content: [part] }] : []),
    ...calls.map((call) => ({
      type: "function_call",
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
  ];
}

/** These refuse a request that asks for reasoning back. */
const NEVER_REASONS = /^(ft:)?(chat)?gpt-[34]/;

const body = ({ model, messages, tools, maxOutputTokens, temperature }: ChatRequest): Body => ({
  model,
  input: messages.flatMap(itemsOf),
  tools: tools?.length ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
  max_output_tokens: maxOutputTokens,
  temperature,
  store: false,
  include: tools?.length && !NEVER_REASONS.test(model) ? ["reasoning.encrypted_content"] : undefined,
});

const Item = z.looseObject({
  type: z.string(),
  call_id: z.string().nullish(),
  name: z.string().nullish(),
  namespace: z.string().nullish(),
  content: z
    .array(z.object({ type: z.string(), text: z.string().optional() }))
    .nullish()
    .catch(undefined),
});

const Whole = z.object({
  id: z.string().optional(),
  model: z.string().optional(),
  status: z.string().nullish(),
  service_tier: z.string().nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(Item).nullish(),
  usage: z
    .object({
      input_tokens: TokenCount,
      input_tokens_details: z.object({ cached_tokens: TokenCount, cache_write_tokens: TokenCount }).nullish(),
      output_tokens: TokenCount,
    })
    .nullish(),
});

const Event = z.object({ type: z.string(), response: Whole.optional(), item: Item.optional() });

function wholeOf(answer: Answer): z.infer<typeof Whole> | undefined {
  if (!answer.streamed) return eventsOf(answer, Whole)[0];
  const events = eventsOf(answer, Event);
  const last = lastOf(events, ({ type, response }) =>
    /\.(completed|incomplete)$/.test(type) ? response : null,
  );
  const items = events.flatMap(({ type, item }) => (type === "response.output_item.done" && item) || []);
  return last && { ...last, output: items.length > 0 ? items : (last.output ?? []) };
}

function read(answer: Answer): ReturnType<MakerCodec["read"]> {
  const whole = wholeOf(answer);
  if (!whole?.output || !/^(completed|incomplete)$/.test(whole.status ?? "completed")) throw cutShort();
  const { output, usage, incomplete_details: cut } = whole;
  const parts = output.flatMap(({ type, content }) => (type === "message" && content) || []);
  const isBlocked = cut?.reason === "content_filter" || parts.some(({ type }) => type === "refusal");
  const reasoning = output
    .filter(({ type, encrypted_content }) => type === "reasoning" && encrypted_content)
    .map(({ type, summary = [], encrypted_content }) => ({ type, summary, encrypted_content }));
  const reply: Reply = {
    kind: "reply",
    text: parts.map(({ text }) => text ?? "").join(""),
    calls: output
      .filter(({ type }) => type.endsWith("_call"))
      .map(({ type, call_id, name, namespace, ...item }) => ({
        id: call_id ?? "",
        name: flatName(namespace, name ?? type),
        arguments: argumentsText(type === "custom_tool_call" ? { input: item.input } : item.arguments),
      })),
    echo: echoOf({ reasoning_items: reasoning.length > 0 ? reasoning : undefined }),
    finish: isBlocked ? "blocked" : cut ? "length" : "stop",
    inputTokens: usage?.input_tokens,
    cachedTokens: usage?.input_tokens_details?.cached_tokens,
    cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
    outputTokens: usage?.output_tokens,
    tier: tierNamed(whole.service_tier),
    servedModel: whole.model,
  };
  return { id: whole.id ?? "", reply };
}

const CLIENT_TOOL = /^(function|custom|namespace|local_shell|apply_patch|computer(_use_preview)?)$/;

const runsInClient = ({ type, execution, environment }: Body): boolean =>
  CLIENT_TOOL.test(String(type)) ||
  execution === "client" ||
  (type === "shell" && ((environment as Body | undefined)?.type ?? "local") === "local");

export const responsesCodec: MakerCodec = {
  route: "/v1/responses",
  limitField: "max_output_tokens",
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  body,
  read,
  withoutHostedTools(given) {
    const top = keepingTools(given, runsInClient);
    // An item of the input may bring tools too.
    const items: Body[] = Array.isArray(given.input) ? given.input : [];
    const input = items.map((item) => keepingTools(item, runsInClient));
    return input.every((item, at) => item === items[at]) ? top : { ...top, input };
  },
};
