import { parseJson } from "../core/parse-json.ts";

/** Plain text from one side. This is what strategy modules send to a helper model. */
export interface TextMessage {
  readonly role: "system" | "user" | "assistant";
  readonly content: string;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** As the model wrote them: JSON, if it wrote them well. */
  readonly arguments: string;
  readonly echo?: string | undefined;
}

export const ROLES = ["system", "user", "assistant", "tool"] as const;

/** The one message type of runs and logs. Each protocol is converted to and from it at the edge. */
export interface Message {
  readonly role: (typeof ROLES)[number];
  readonly content: string;
  readonly calls?: readonly ToolCall[] | undefined;
  /** For a tool's result: the call that it answers. */
  readonly callId?: string | undefined;
  /** Thinking that goes back to the model, and so counts as input. */
  readonly reasoning?: string | undefined;
  /** JSON of the fields that a provider wants back untouched, such as signatures. Only its codec reads it. */
  readonly echo?: string | undefined;
  /** On the user's side, but added by the client program. */
  readonly isNote?: boolean | undefined;
}

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: Readonly<Record<string, unknown>>;
}

/** A place up to which the client asks for its prompt to be cached. */
export interface Breakpoint {
  /** How many messages come before it. With none, it follows the tool definitions. */
  readonly messages: number;
  readonly lastsAnHour: boolean;
}

/** What a program asked of the provider's cache. */
export interface Caching {
  /** Undefined where its protocol has none. They are then priced as if well placed. */
  readonly breakpoints?: readonly Breakpoint[] | undefined;
  readonly lastsADay?: boolean | undefined;
}

export interface Request {
  readonly messages: readonly Message[];
  readonly tools?: readonly ToolDefinition[] | undefined;
  readonly caching?: Caching | undefined;
  /** The model that a program asked for. The run's backend answers, whatever it is. */
  readonly namedModel?: string | undefined;
}

/** Why a model is called: to work on a step, or to help a strategy prepare one. */
export const PURPOSES = ["step", "summary", "memory", "gate", "select", "helper"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Opens the line that stands for the middle of a tool's result, where a history part cut it. */
export const CUT_NOTICE = "[... cut: the whole output has";

/** All that the model reads in a message. */
export function textOf({ content, calls, reasoning }: Omit<Message, "role">): string {
  if (!calls && !reasoning) return content;
  const called = (calls ?? []).map((call) => `${call.name} ${call.arguments}`);
  return [reasoning, content, ...called].filter(Boolean).join("\n");
}

/** Whether a message shows this text. Some programs hand a tool's output to the model as JSON, which escapes it. */
export function shows({ role, content }: Pick<Message, "content"> & Partial<Message>, text: string): boolean {
  if (content.includes(text)) return true;
  const fields = role === "tool" && content.startsWith("{") ? parseJson(content) : undefined;
  return Object.values(fields ?? {}).some((field) => typeof field === "string" && field.includes(text));
}

export const sameMessage = (a: Message | undefined, b: Message | undefined): boolean =>
  a === b || (!!a && !!b && a.role === b.role && a.callId === b.callId && textOf(a) === textOf(b));

/** How many leading messages two requests have in common. */
export function sharedMessages(a: readonly Message[], b: readonly Message[]): number {
  const limit = Math.min(a.length, b.length);
  let shared = 0;
  while (shared < limit && sameMessage(a[shared], b[shared])) shared++;
  return shared;
}

/** The definitions as Chat Completions takes them, which is also the form in which they are counted. */
export const asFunctions = (
  tools: readonly ToolDefinition[],
): { type: "function"; function: ToolDefinition }[] =>
  tools.map((definition) => ({ type: "function", function: definition }));

const toolMessages = new WeakMap<readonly ToolDefinition[], Message>();

/** Tool definitions open a prompt, ahead of its messages. They are counted, cached and shown as one more of those. */
export function toolsAsMessages(tools: Request["tools"]): Message[] {
  if (!tools?.length) return [];
  const message = toolMessages.get(tools) ?? { role: "system", content: JSON.stringify(asFunctions(tools)) };
  toolMessages.set(tools, message);
  return [message];
}
