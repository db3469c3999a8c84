import type { Message, ToolDefinition } from "../../conversation/messages.ts";
import { asList, asText, type Fields, isFields } from "./plain-fields.ts";
import type { LogSink, Sign } from "./reader.ts";
import { systemChanges, toolChanges } from "./signs.ts";

// Newer clients log each request as it was sent: a shape (system prompt and tools), and its messages by their hashes.

interface Shape {
  readonly system: string;
  readonly tools: readonly ToolDefinition[];
}

interface Sent {
  readonly shape: Shape | undefined;
  /** Undefined where it builds on a request that the log lacks. */
  readonly hashes: readonly string[] | undefined;
  readonly settings: string;
  readonly effort: string | undefined;
}

export interface RequestLog {
  read(line: Fields): void;
  /** Call when a thread's reply begins. It gives how that request differed from the thread's last. */
  settle(thread: string): Sign[];
  /** That of the request which was last settled. */
  effortOf(thread: string): string | undefined;
}

export const REQUEST_LINES: ReadonlySet<unknown> = new Set([
  "api-request",
  "api-request-shape",
  "api-request-blob",
]);

/** This block of the system prompt is for billing, and is no part of what is cached. */
const BILLING_HEADER = "x-anthropic-billing-header";

const textsOf = (content: unknown): string[] =>
  typeof content === "string"
    ? [content]
    : asList(content, (block) => (isFields(block) ? asText(block.text) : undefined));

/** A deferred tool is not in the prompt until the model asks for it. */
function toolOf(tool: unknown): ToolDefinition | undefined {
  if (!isFields(tool) || typeof tool.name !== "string" || tool.defer_loading === true) return undefined;
  const parameters = isFields(tool.input_schema) ? tool.input_schema : {};
  return { name: tool.name, description: asText(tool.description) ?? "", parameters };
}

const shapeOf = ({ system, tools }: Fields): Shape => ({
  system: textsOf(system)
    .filter((text) => !text.startsWith(BILLING_HEADER))
    .join("\n"),
  tools: asList(tools, toolOf),
});

/** What the client added to a message, without the user's own words. */
const clientTextsOf = ({ role, content }: Fields): string[] =>
  textsOf(content).filter((text) => role === "system" || text.startsWith("<system-reminder>"));

function compare(before: Sent, after: Sent): Sign[] {
  const signs: Sign[] = [];
  const [was, is] = [before.shape, after.shape];
  if (was && is && was !== is)
    signs.push(...toolChanges(was.tools, is.tools), ...systemChanges(was.system, is.system));
  const at = after.hashes && before.hashes?.findIndex((hash, index) => hash !== after.hashes?.[index]);
  if (at !== undefined && at >= 0)
    signs.push({ kind: "messages", text: `message ${at + 1} of ${before.hashes?.length} changed` });
  if (before.effort !== after.effort) signs.push({ kind: "effort", text: "effort changed" });
  else if (before.settings !== after.settings) signs.push({ kind: "mode", text: "request settings changed" });
  const isSame = signs.length === 0 && was && is && at === -1;
  return isSame ? [{ kind: "same", text: "the logged request only adds to the last" }] : signs;
}

export function createRequestLog(sink: LogSink): RequestLog {
  const shapes = new Map<unknown, Shape>();
  const hashesById = new Map<unknown, readonly string[] | undefined>();
  const unanswered = new Map<string, Sent>();
  const answered = new Map<string, Sent>();
  /** Kept only until the main conversation's first reply. */
  let blobs: Map<unknown, string[]> | undefined = new Map();

  function readRequest({ id, base, keep, tail, shapeHash, params }: Fields): Sent {
    const kept = typeof keep === "number" && keep > 0 ? hashesById.get(base)?.slice(0, keep) : [];
    const hashes = kept?.concat(asList(tail, asText));
    // A request is built on once, so the lists do not pile up.
    hashesById.delete(base);
    hashesById.set(id, hashes);
    const {
      model,
      thinking,
      tool_choice,
      speed,
      betas,
      output_config: output,
    } = isFields(params) ? params : ({} as Fields);
    return {
      shape: shapes.get(shapeHash),
      hashes,
      settings: JSON.stringify([model, thinking, tool_choice, speed, betas]),
      effort: isFields(output) ? asText(output.effort) : undefined,
    };
  }

  function describePreamble(sent: Sent | undefined): void {
    const shape = sent?.shape ?? [...shapes.values()][0];
    const added = (sent?.hashes ?? []).flatMap((hash) => blobs?.get(hash) ?? []);
    blobs = undefined;
    if (!shape) return;
    const notes = added.map((content): Message => ({ role: "user", content }));
    sink.preamble({ messages: [{ role: "system", content: shape.system }, ...notes], tools: shape.tools });
    for (const tool of shape.tools) sink.offer(tool.name, JSON.stringify(tool));
  }

  return {
    read(line) {
      const { type, shape, message } = line;
      if (type === "api-request") unanswered.set(asText(line.agentId) ?? "", readRequest(line));
      else if (isFields(shape)) shapes.set(line.shapeHash, shapeOf(shape));
      else if (isFields(message)) blobs?.set(line.hash, clientTextsOf(message));
      else sink.passOver("unreadable line");
    },
    effortOf: (thread) => answered.get(thread)?.effort,
    settle(thread) {
      const [before, sent] = [answered.get(thread), unanswered.get(thread)];
      if (thread === "" && blobs && shapes.size > 0) describePreamble(sent);
      unanswered.delete(thread);
      if (sent) answered.set(thread, sent);
      else answered.delete(thread);
      return before && sent ? compare(before, sent) : [];
    },
  };
}
