import type { Message } from "../conversation/messages.ts";

function joinNeighbours(messages: readonly Message[], role: Message["role"]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== role || message.role !== role) joined.push(message);
    else joined[joined.length - 1] = { role, content: `${last.content}\n\n${message.content}` };
  }
  return joined;
}

const asUser = (message: Message): Message =>
  message.role === "system" ? { role: "user", content: message.content } : message;

/** Programs send several system messages, and many chat templates take one, at the start. Later ones keep their place. */
export function withOneSystemMessage(messages: readonly Message[]): Message[] {
  return joinNeighbours(messages, "system").map((message, at) => (at === 0 ? message : asUser(message)));
}

export const withAlternatingRoles = (messages: readonly Message[]): Message[] =>
  joinNeighbours(messages, "user");

export const withoutSystemRole = (messages: readonly Message[]): Message[] =>
  withAlternatingRoles(messages.map(asUser));
