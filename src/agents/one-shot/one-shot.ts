import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";
import type { Agent, Arm, Task } from "../agent.ts";
import { filesIn, openDialogue, orPlaceholder } from "../dialogue.ts";

/** The same for every arm. No strategy can change it. */
export const SYSTEM_PROMPT =
  "You are a coding agent working in the user's repository. Follow its conventions.";

/** Follows each task, since a small model loses sight of a rule in the system prompt. */
export const REPLY_FORMS: Readonly<Record<Task["kind"], string>> = {
  edit: "Now make that change. Reply with the file's path on its own line, then one fenced code block that holds only the new or changed definitions, each in full. Do not copy the rest of the file, and do not explain.",
  question:
    'Answer the question briefly, with no code. Make your last line "ANSWER:" followed by the value alone, as a literal.',
};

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
      const opening = (await dialogue.begin(task, repo, gateway)).map(
        (entry): Entry => (entry.kind === "task" ? { ...entry, replyForm: REPLY_FORMS[task.kind] } : entry),
      );
      const turns = [...dialogue.history.map(withoutCalls), { index: dialogue.turn, entries: opening }];
      const { outcome } = await gateway.call({ messages: dialogue.messages(turns) }, "step");
      if (outcome.kind === "overflow") return { outcome, filesSent: [] };
      dialogue.add([...opening, { kind: "reply", text: orPlaceholder(outcome.text) }]);
      return { outcome, filesSent: filesIn(opening) };
    },
  };
}
