import type { Message } from "./messages.ts";
import { callIdFor } from "./reply.ts";
import { type Entry, renderEntry, type Turn } from "./transcript.ts";

// History parts see turns of entries, and models see messages. This is the only way between the two.

type ToolEntry = Extract<Entry, { kind: "tool" }>;

/** The fields that are set, so that a plug-in sees no more than there is. */
const present = <T extends object>(fields: T): Partial<T> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;

/**
 * A reply with the messages that follow it: its own entries, each call with its result, and those that open the
 * next turn. A result that answers none of its calls cannot be trimmed with one, so it becomes a note.
 */
export function entriesOf(
  reply: Message | undefined,
  following: readonly Message[],
): { answer: Entry[]; opening: Entry[] } {
  const { content: text = "", calls = [], reasoning, echo } = reply ?? {};
  const called = calls.map(({ id, name, arguments: call, echo }): ToolEntry => {
    return { kind: "tool", name, call, result: "", id, ...present({ echo }) };
  });
  const opening: Entry[] = [];
  const answered = new Set<number>();
  for (const message of following) {
    const { role, content, callId, isNote } = message;
    const at = role === "tool" ? called.findIndex(({ id }, at) => id === callId && !answered.has(at)) : -1;
    answered.add(at);
    if (at >= 0) called[at] = { ...(called[at] as ToolEntry), result: content };
    else if (role === "assistant") opening.push(...entriesOf(message, []).answer);
    else if (content !== "")
      opening.push({ kind: role === "user" && !isNote ? "task" : "note", text: content });
  }
  const isSilent = !reply || (text === "" && !reasoning && !echo && calls.length > 0);
  const said: Entry[] = isSilent ? [] : [{ kind: "reply", text, ...present({ reasoning, echo }) }];
  return { answer: [...said, ...called], opening };
}

/** Adds a message. Text from the same side joins the message before, so that roles alternate. */
function append(messages: Message[], message: Message): void {
  const last = messages.at(-1);
  if (last?.role !== message.role || last.role === "tool" || last.calls) messages.push(message);
  else
    messages[messages.length - 1] = { ...last, ...message, content: `${last.content}\n\n${message.content}` };
}

function messagesOfTurn({ index, entries }: Turn): Message[] {
  const messages: Message[] = [];
  let replyForm: string | undefined;
  for (let at = 0; at < entries.length; ) {
    const entry = entries[at] as Entry;
    if (entry.kind !== "tool") at++;
    if (entry.kind !== "tool" && entry.kind !== "reply") {
      append(messages, { role: "user", content: renderEntry(entry) });
      if (entry.kind === "task") ({ replyForm } = entry);
      // After any files that follow the task: a small model does what it read last, and would copy them out.
      if (replyForm && entries[at]?.kind !== "file") {
        append(messages, { role: "user", content: replyForm });
        replyForm = undefined;
      }
      continue;
    }
    const called: (ToolEntry & { id: string })[] = [];
    for (let next = entries[at]; next?.kind === "tool"; next = entries[++at]) {
      const { id } = next;
      called.push({
        ...next,
        id: id && !called.some((other) => other.id === id) ? id : callIdFor(`${index} ${at}`),
      });
    }
    const calls = called.map(({ id, name, call, echo }) => ({
      id,
      name,
      arguments: call,
      ...present({ echo }),
    }));
    const { text = "", reasoning, echo } = entry.kind === "reply" ? entry : {};
    const more = present({ calls: calls.length > 0 ? calls : undefined, reasoning, echo });
    append(messages, { role: "assistant", content: text, ...more });
    for (const { id, result } of called) messages.push({ role: "tool", content: result, callId: id });
  }
  return messages;
}

const rendered = new WeakMap<Turn, readonly Message[]>();

/** Turns as messages. Each call is followed by its result, whatever a history part has done to them. */
export function toMessages(turns: readonly Turn[]): Message[] {
  const messages: Message[] = [];
  for (const turn of turns) {
    let own = rendered.get(turn);
    if (!own) {
      own = messagesOfTurn(turn);
      rendered.set(turn, own);
    }
    for (const message of own) append(messages, message);
  }
  return messages;
}
