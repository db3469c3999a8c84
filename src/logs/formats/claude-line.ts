import { type LoggedUsage, type ModelUsage, readModelUsage, readUsage } from "./claude-usage.ts";
import { asList, asText, asTimeMs, type Fields, isFields } from "./plain-fields.ts";
import type { ChangedPart } from "./reader.ts";

type Text = string | undefined;

export interface ContentBlock {
  readonly type: Text;
  readonly id: Text;
  readonly name: Text;
  readonly tool_use_id: Text;
  readonly text: Text;
  readonly input: unknown;
  readonly content: unknown;
}

export interface LoggedMessage {
  readonly id: Text;
  readonly model: Text;
  readonly content: unknown;
  readonly usage: LoggedUsage | undefined;
  readonly missReason: ChangedPart | undefined;
}

export interface Attachment {
  readonly type: Text;
  readonly hookName: Text;
  readonly prompt: unknown;
  readonly addedNames: readonly string[];
  readonly addedBlocks: readonly string[];
  readonly removedNames: readonly string[];
  /** A call outside the conversation is two lines: what was sent, and what came of it. */
  readonly sentModel: Text;
  readonly cameUsage: LoggedUsage | undefined;
}

interface Progress {
  readonly type: Text;
  readonly hookName: Text;
  readonly agentId: Text;
  readonly message: unknown;
}

/** What is used of a line of Claude Code's log. A field of an unexpected shape counts as missing. */
export interface Line {
  readonly type: Text;
  readonly subtype: Text;
  readonly timestamp: number | undefined;
  readonly version: Text;
  readonly uuid: Text;
  readonly parentUuid: Text;
  readonly agentId: Text;
  readonly parent_tool_use_id: Text;
  readonly requestId: Text;
  readonly sessionId: Text;
  readonly session_id: Text;
  readonly cwd: Text;
  readonly gitBranch: Text;
  readonly permissionMode: Text;
  readonly effort: Text;
  readonly isSidechain: boolean;
  readonly isMeta: boolean;
  readonly isCompactSummary: boolean;
  readonly message: LoggedMessage | undefined;
  readonly modelUsage: ModelUsage | undefined;
  /** The client priced some model by a guess. */
  readonly hasUnknownModelCost: boolean;
  /** An attachment as the model reads it. */
  readonly rendered: readonly string[];
  readonly tools: readonly string[];
  readonly data: Progress | undefined;
  readonly attachment: Attachment | undefined;
}

const blockOf = ({ type, id, name, tool_use_id, text, input, content }: Fields): ContentBlock => ({
  type: asText(type),
  id: asText(id),
  name: asText(name),
  tool_use_id: asText(tool_use_id),
  text: asText(text),
  input,
  content,
});

export function contentBlocks({ content }: LoggedMessage): ContentBlock[] {
  if (typeof content === "string") return [blockOf({ type: "text", text: content })];
  return asList(content, (block) => blockOf(isFields(block) ? block : {}));
}

/** The provider's other reasons say only that it could not compare. */
const MISS_REASONS: ReadonlyMap<unknown, ChangedPart> = new Map([
  ["model_changed", "model"],
  ["tools_changed", "tools"],
  ["system_changed", "system prompt"],
  ["messages_changed", "messages"],
]);

const fieldOf = (value: unknown, name: string): unknown => (isFields(value) ? value[name] : undefined);

const messageOf = ({ id, model, content, usage, diagnostics }: Fields): LoggedMessage => ({
  id: asText(id),
  model: asText(model),
  content,
  usage: readUsage(usage),
  missReason: MISS_REASONS.get(fieldOf(fieldOf(diagnostics, "cache_miss_reason"), "type")),
});

const progressOf = ({ type, hookName, agentId, message }: Fields): Progress => ({
  type: asText(type),
  hookName: asText(hookName),
  agentId: asText(agentId),
  message,
});

const attachmentOf = ({
  type,
  hookName,
  prompt,
  addedNames,
  addedBlocks,
  removedNames,
  sent,
  came,
}: Fields): Attachment => ({
  type: asText(type),
  hookName: asText(hookName),
  prompt,
  addedNames: asList(addedNames, asText),
  addedBlocks: asList(addedBlocks, asText),
  removedNames: asList(removedNames, asText),
  sentModel: asText(fieldOf(sent, "model")),
  cameUsage: readUsage(fieldOf(came, "usage")),
});

export function lineOf(value: unknown): Line | undefined {
  if (!isFields(value)) return undefined;
  const { message, modelUsage, data, attachment } = value;
  return {
    type: asText(value.type),
    subtype: asText(value.subtype),
    timestamp: asTimeMs(value.timestamp),
    version: asText(value.version ?? value.claude_code_version),
    uuid: asText(value.uuid),
    parentUuid: asText(value.parentUuid),
    agentId: asText(value.agentId),
    parent_tool_use_id: asText(value.parent_tool_use_id),
    requestId: asText(value.requestId),
    sessionId: asText(value.sessionId),
    session_id: asText(value.session_id),
    cwd: asText(value.cwd),
    gitBranch: asText(value.gitBranch) || undefined,
    permissionMode: asText(value.permissionMode),
    effort: asText(value.effort),
    isSidechain: value.isSidechain === true,
    isMeta: value.isMeta === true,
    isCompactSummary: value.isCompactSummary === true,
    message: isFields(message) ? messageOf(message) : undefined,
    modelUsage: readModelUsage(modelUsage),
    hasUnknownModelCost: value.hasUnknownModelCost === true,
    rendered: asList(value.rendered, (each) => asText(fieldOf(each, "content"))),
    tools: asList(value.tools, asText),
    data: isFields(data) ? progressOf(data) : undefined,
    attachment: isFields(attachment) ? attachmentOf(attachment) : undefined,
  };
}
