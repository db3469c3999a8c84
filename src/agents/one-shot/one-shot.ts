import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";
import type { Agent, Arm } from "../agent.ts";
import { filesIn, openDialogue, orPlaceholder } from "../dialogue.ts";

/** The same for every arm. No strategy can change it. */
export const SYSTEM_PROMPT = `You are a coding agent working in the user's repository. Follow its conventions.
To change code, write the file's path on its own line, then a fenced code block with each new or changed definition in full. Leave out what stays the same.
To answer a question, write no code, and end with a line of the form "ANSWER: <value>".`;

/** This agent offers no tools, so a call that a plug-in made up is sent as text. */
const withoutCalls = ({ index, entries }: Turn): Turn => ({
  index,
  entries: entries.map(
    (entry): Entry => (entry.kind === "tool" ? { kind: "note", text: renderEntry(entry) } : entry),
  ),
});

/** One request for each step. */
export function openOneShot(arm: Arm): Agent {
  const dialogue = openDialogue(arm, SYSTEM_PROMPT);
  return {
    editsInReply: true,
    async work(task, { repo }, gateway) {
      const opening = await dialogue.begin(task, repo, gateway);
      const turns = [...dialogue.history.map(withoutCalls), { index: dialogue.turn, entries: opening }];
      const { outcome } = await gateway.call({ messages: dialogue.messages(turns) }, "step");
      if (outcome.kind === "overflow") return { outcome, filesSent: [] };
      dialogue.add([...opening, { kind: "reply", text: orPlaceholder(outcome.text) }]);
      return { outcome, filesSent: filesIn(opening) };
    },
  };
}
