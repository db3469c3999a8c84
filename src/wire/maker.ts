import type { Reply } from "../conversation/exchange.ts";
import type { Answer } from "./answer.ts";
import type { ChatRequest } from "./calls.ts";
import type { Body, MakerRoute } from "./verbatim.ts";

/** The client's side of a maker's own API. */
export interface MakerCodec {
  readonly route: MakerRoute;
  /** The field of a request that limits its output. */
  readonly limitField: string;
  headers(key: string): Record<string, string>;
  body(request: ChatRequest): Body;
  /** Throws a `Fault` for a reply that is not whole. */
  read(answer: Answer): { readonly id: string; readonly reply: Reply };
  /** Without the tools that the provider would run itself. It is the same object if there are none. */
  withoutHostedTools(body: Body): Body;
}

/** Keeps the identity of `holder` if every one of its tools is kept. */
export function keepingTools(holder: Body, isKept: (tool: Body) => boolean): Body {
  const { tools, tool_choice: choice, ...rest } = holder;
  if (!Array.isArray(tools) || tools.every(isKept)) return holder;
  const { name, type } = (typeof choice === "object" ? (choice ?? {}) : {}) as Body;
  const isChosen = (tool: Body): boolean => (name ? tool.name === name : tool.type === type);
  const kept = tools.filter(isKept);
  const lostChoice = kept.length === 0 || tools.some((tool) => !isKept(tool) && isChosen(tool));
  return lostChoice ? { ...rest, tools: kept } : { ...holder, tools: kept };
}
