import { z } from "zod";
import type { Reply } from "../conversation/exchange.ts";
import type { Message } from "../conversation/messages.ts";
import { sum } from "../core/sum.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";
import { argumentsObject, argumentsText, type ChatRequest, echoOf, objectIn } from "./calls.ts";
import { keepingTools, type MakerCodec } from "./maker.ts";
import type { Body } from "./verbatim.ts";

/** The API refuses a text block that is blank. */
export function blocksOf({ role, content, calls = [], callId, echo }: Message): Body[] {
  if (role === "tool") return [{ type: "tool_result", tool_use_id: callId, content }];
  const text = content.trim() === "" && calls.length === 0 ? "(empty)" : content;
  return [
    ...((objectIn(echo)?.thinking_blocks as Body[] | undefined) ?? []),
    ...(text.trim() === "" ? [] : [{ type: "text", text }]),
    ...calls.map((call) => ({
      type: "tool_use",
      id: call.id,
      name: call.name,
      input: argumentsObject(call),
    })),
  ];
}

function body({
  model,
  messages: all,
  tools = [],
  caching,
  maxOutputTokens,
  temperature,
}: ChatRequest): Body {
  const marked = (blocks: readonly Body[], after: number): Body[] => {
    const mark = caching?.breakpoints?.find((each) => each.messages === after);
    const cache_control = { type: "ephemeral", ...(mark?.lastsAnHour && { ttl: "1h" }) };
    return blocks.map((block, at) =>
      mark && at === blocks.length - 1 ? { ...block, cache_control } : block,
    );
  };
  const system: Body[] = [];
  const messages: { role: string; content: Body[] }[] = [];
  for (const [index, message] of all.entries()) {
    const blocks = marked(blocksOf(message), index + 1);
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (message.role === "system" && !last) system.push(...blocks);
    else if (last?.role === role) last.content.push(...blocks);
    else messages.push({ role, content: blocks });
  }
  const definitions = tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));
  return {
    model,
    max_tokens: maxOutputTokens,
    temperature,
    tools: tools.length > 0 ? marked(definitions, 0) : undefined,
    system: system.length > 0 ? system : undefined,
    messages,
  };
}

const Counts = z.object({
  input_tokens: TokenCount,
  cache_read_input_tokens: TokenCount,
  cache_creation_input_tokens: TokenCount,
  cache_creation: z.object({ ephemeral_1h_input_tokens: TokenCount }).nullish().catch(undefined),
  output_tokens: TokenCount,
});

const Usage = Counts.extend({
  iterations: z.array(Counts).nullish().catch(undefined),
  speed: z.string().nullish(),
  inference_geo: z.string().nullish(),
});

const Block = z.looseObject({
  type: z.string(),
  id: z.string().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  thinking: z.string().optional(),
});

const Whole = z.object({
  id: z.string().optional(),
  model: z.string().optional(),
  content: z.array(Block).optional(),
  stop_reason: z.string().nullish(),
  usage: Usage.nullish(),
});

const Event = Whole.extend({
  type: z.string().optional(),
  message: Whole.optional(),
  index: z.int().nonnegative().optional(),
  content_block: Block.optional(),
  delta: z.looseObject({ stop_reason: z.string().nullish() }).optional(),
});

type Event = z.infer<typeof Event>;
type Block = z.infer<typeof Block>;

function blocksIn(events: readonly Event[]): Block[] {
  const blocks = new Map<number | undefined, Block>();
  for (const { index, content_block, delta = {} } of events) {
    if (content_block) blocks.set(index, { ...content_block });
    const block: Record<string, unknown> = blocks.get(index) ?? {};
    for (const field of ["text", "thinking", "signature", "partial_json"])
      if (typeof delta[field] === "string") block[field] = `${block[field] ?? ""}${delta[field]}`;
  }
  return [...(events[0]?.content ?? []), ...blocks.values()];
}

/** The API leaves cached tokens out of its input count, and a compaction out of all but `iterations`. */
function usageIn(usages: readonly z.infer<typeof Usage>[]): Partial<Reply> {
  const iterations = lastOf(usages, (usage) => usage.iterations);
  const total = (pick: (counts: z.infer<typeof Counts>) => number | undefined): number =>
    Math.max(
      sum(iterations ?? [], (each) => pick(each) ?? 0),
      // A stream's counts only grow, and some servers repeat as zero those that they gave at its start.
      ...usages.map((usage) => pick(usage) ?? 0),
    );
  const cachedTokens = total((counts) => counts.cache_read_input_tokens);
  const hourWriteTokens = total((counts) => counts.cache_creation?.ephemeral_1h_input_tokens);
  const cacheWriteTokens = Math.max(
    hourWriteTokens,
    total((counts) => counts.cache_creation_input_tokens),
  );
  return {
    inputTokens: total((counts) => counts.input_tokens) + cachedTokens + cacheWriteTokens,
    cachedTokens,
    cacheWriteTokens,
    hourWriteTokens,
    outputTokens: total((counts) => counts.output_tokens),
    tier: usages.some(({ speed }) => speed === "fast") ? "fast" : undefined,
    isUsOnly: usages.some(({ inference_geo }) => inference_geo === "us") || undefined,
  };
}

const FINISHES: Readonly<Record<string, Reply["finish"]>> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "blocked",
};

function read(answer: Answer): ReturnType<MakerCodec["read"]> {
  const events = eventsOf(answer, Event);
  const wholes = events.map((event) => event.message ?? event);
  const reason = lastOf(events, (event) => event.delta?.stop_reason ?? event.stop_reason);
  if (answer.streamed ? !events.some(({ type }) => type === "message_stop") : !events[0]?.content)
    throw cutShort();
  const blocks = blocksIn(events);
  const usages = wholes.flatMap(({ usage }) => usage ?? []);
  const thinking = blocks.filter(({ type }) => type.endsWith("thinking"));
  const reply: Reply = {
    kind: "reply",
    text: blocks.map((block) => block.text ?? "").join(""),
    calls: blocks
      .filter(({ type }) => type === "tool_use")
      .map(({ id = "", name = "", input, partial_json }) => ({
        id,
        name,
        arguments: argumentsText(partial_json || input),
      })),
    reasoning: thinking.map((block) => block.thinking ?? "").join("") || undefined,
    echo: echoOf({ thinking_blocks: thinking.length > 0 ? thinking : undefined }),
    finish: FINISHES[reason ?? ""] ?? "stop",
    ...(usages.length > 0 && usageIn(usages)),
    servedModel: lastOf(wholes, ({ model }) => model),
  };
  return { id: wholes[0]?.id ?? "", reply };
}

/** The tools that a client runs, although the provider defines most of them. */
const CLIENT_TOOL = /^(custom$|bash_|text_editor_|memory_|computer_|browser_)/;

export const anthropicCodec: MakerCodec = {
  route: "/v1/messages",
  limitField: "max_tokens",
  headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  body,
  read,
  withoutHostedTools(given) {
    const { mcp_servers, container, ...rest } = given;
    return keepingTools(mcp_servers || container ? rest : given, ({ type }) =>
      CLIENT_TOOL.test(String(type ?? "custom")),
    );
  },
};
