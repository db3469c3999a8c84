import { type Message, type Request, sharedMessages } from "../../conversation/messages.ts";
import { AddOnFailure } from "./failure.ts";

/** Low enough for a proxy that shortens or sums up a message. */
const LEAST_SHARE_OF_WORDS = 0.2;

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

function isRecognisable({ content }: Message, arrived: readonly Message[]): boolean {
  if (arrived.some((message) => message.content === content)) return true;
  const [own, there] = [wordsOf(content), wordsOf(arrived.map((message) => message.content).join(" "))];
  return [...own].filter((word) => there.has(word)).length >= LEAST_SHARE_OF_WORDS * own.size;
}

/** A proxy may shorten anything, and drop old turns. A model cannot go on without a task, or without the newest message. */
function holdsConversation(sent: readonly Message[], arrived: readonly Message[]): boolean {
  const isOwnSystemPrompt = ({ role, content }: Message): boolean =>
    role === "system" && sent.some((message) => message.content === content);
  const told = arrived.filter((message) => message.role !== "tool" && !isOwnSystemPrompt(message));
  const said = sent.filter(({ role, content, isNote }) => role !== "system" && !isNote && content.trim());
  const tasks = said.filter(({ role }) => role === "user");
  const newest = said.findLast(({ role }) => role !== "assistant");
  const answersSameCall = ({ callId, content }: Message): boolean =>
    callId !== undefined && callId === newest?.callId && content.trim() !== "";
  const prompts = told.filter(({ role }) => role !== "assistant");
  const earlier = new Set(sent.filter((message) => message !== newest).map(({ content }) => content));
  const news = arrived.filter(({ content }) => content === newest?.content || !earlier.has(content));
  return (
    (tasks.length === 0 || tasks.some((task) => isRecognisable(task, prompts))) &&
    (!newest || arrived.some(answersSameCall) || isRecognisable(newest, news))
  );
}

/** Throws an `AddOnFailure` unless one of the requests that a proxy made of `sent` still holds its conversation. */
export function requireSentOn(
  sent: Pick<Request, "messages">,
  arrivals: readonly Pick<Request, "messages">[],
): void {
  if (arrivals.length === 0) throw new AddOnFailure("answered a request without sending it on");
  if (!arrivals.some(({ messages }) => holdsConversation(sent.messages, messages)))
    throw new AddOnFailure("dropped the conversation: what it sent on lacked the task or the newest message");
}

/** Whether a proxy made just one request of `sent`, with the same messages. */
export const isSentOnUnchanged = (
  { messages }: Pick<Request, "messages">,
  [arrived, ...more]: readonly Pick<Request, "messages">[],
): boolean =>
  more.length === 0 &&
  arrived?.messages.length === messages.length &&
  sharedMessages(messages, arrived.messages) === messages.length;
