import { z } from "zod";
import type { Outcome } from "../conversation/exchange.ts";
import type { Message, ToolCall, ToolDefinition } from "../conversation/messages.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";
import {
  argumentsObject,
  argumentsText,
  type ChatRequest,
  echoOf,
  objectIn,
  withAnsweredCalls,
} from "./calls.ts";

/** Gemini 3 refuses a reply whose first call has no signature. Google gives this one for calls that it did not make. */
const NO_SIGNATURE = "skip_thought_signature_validator";

const PlainSchema: z.ZodType = z.strictObject({
  type: z.string(),
  description: z.string().optional(),
  required: z.array(z.string()).optional(),
  get properties() {
    return z.record(z.string(), PlainSchema).optional();
  },
  get items() {
    return PlainSchema.optional();
  },
});

/** `parameters` takes only a part of JSON Schema. The newer field takes the rest. */
const declarationOf = ({ parameters, ...named }: ToolDefinition): object =>
  PlainSchema.safeParse(parameters).success
    ? { ...named, parameters }
    : { ...named, parametersJsonSchema: parameters };

function partsOf({ role, content, calls = [], echo }: Message, answered: ToolCall | undefined): object[] {
  if (role === "tool") {
    const id = objectIn(answered?.echo)?.id;
    return [{ functionResponse: { id, name: answered?.name, response: { output: content } } }];
  }
  const called = calls.map((call, position) => {
    const { id, thoughtSignature = position === 0 ? NO_SIGNATURE : undefined } = objectIn(call.echo) ?? {};
    return { functionCall: { id, name: call.name, args: argumentsObject(call) }, thoughtSignature };
  });
  return content === "" && called.length > 0 ? called : [{ text: content, ...objectIn(echo) }, ...called];
}

export function generationBody({ messages, tools, maxOutputTokens, temperature, seed }: ChatRequest): object {
  const system: object[] = [];
  const contents: { role: string; parts: object[] }[] = [];
  let followsResult = false;
  for (const [message, answered] of withAnsweredCalls(messages)) {
    const { role } = message;
    const parts = partsOf(message, answered);
    if (role === "system") system.push(...parts);
    // The results of parallel calls must come in one content.
    else if (role === "tool" && followsResult) contents.at(-1)?.parts.push(...parts);
    else contents.push({ role: role === "assistant" ? "model" : "user", parts });
    followsResult = role === "tool";
  }
  return {
    systemInstruction: system.length > 0 ? { role: "system", parts: system } : undefined,
    contents,
    tools: tools?.length ? [{ functionDeclarations: tools.map(declarationOf) }] : undefined,
    generationConfig: { maxOutputTokens, temperature, seed },
  };
}

const Part = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: z
    .object({ id: z.string().optional(), name: z.string(), args: z.unknown().optional() })
    .optional(),
});

const Generation = z.object({
  candidates: z
    .array(
      z.object({
        content: z.object({ parts: z.array(Part).nullish() }).nullish(),
        finishReason: z.string().nullish(),
      }),
    )
    .nullish(),
  promptFeedback: z.object({ blockReason: z.string().nullish() }).nullish(),
  usageMetadata: z
    .object({
      promptTokenCount: TokenCount,
      cachedContentTokenCount: TokenCount,
      candidatesTokenCount: TokenCount,
      thoughtsTokenCount: TokenCount,
    })
    .nullish(),
  modelVersion: z.string().nullish(),
});

const BLOCKED = ["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];

function callsIn(parts: readonly z.infer<typeof Part>[]): ToolCall[] {
  return parts.flatMap(({ functionCall, thoughtSignature }) => {
    if (!functionCall) return [];
    const { id, name, args = {} } = functionCall;
    return [{ id: id ?? "", name, arguments: argumentsText(args), echo: echoOf({ id, thoughtSignature }) }];
  });
}

export function readGeneration(answer: Answer): Outcome {
  const events = eventsOf(answer, Generation);
  const candidates = events.flatMap((event) => event.candidates?.slice(0, 1) ?? []);
  const reason = lastOf(candidates, (candidate) => candidate.finishReason);
  const isBlocked =
    BLOCKED.includes(reason ?? "") || events.some((event) => event.promptFeedback?.blockReason);
  if (answer.streamed && !reason && !isBlocked) throw cutShort();
  const parts = candidates.flatMap((candidate) => candidate.content?.parts ?? []);
  const usage = lastOf(events, (event) => event.usageMetadata);
  const outputs = [usage?.candidatesTokenCount, usage?.thoughtsTokenCount].filter(
    (count) => count !== undefined,
  );
  return {
    kind: "reply",
    text: isBlocked ? "" : parts.map(({ text, thought }) => (thought ? "" : (text ?? ""))).join(""),
    calls: isBlocked ? [] : callsIn(parts),
    echo: echoOf({
      thoughtSignature: lastOf(parts, (part) => (part.functionCall ? null : part.thoughtSignature)),
    }),
    finish: isBlocked ? "blocked" : finishOf(reason ?? "STOP"),
    inputTokens: usage?.promptTokenCount,
    cachedTokens: usage?.cachedContentTokenCount,
    outputTokens: outputs.length > 0 ? outputs.reduce((sum, count) => sum + count) : undefined,
    servedModel: lastOf(events, (event) => event.modelVersion),
  };
}

function finishOf(reason: string): "stop" | "length" | "aborted" {
  if (reason === "STOP") return "stop";
  return reason === "MAX_TOKENS" ? "length" : "aborted";
}
