import type { Message, Purpose } from "../../conversation/messages.ts";
import { oneLine } from "../../core/text.ts";

const SENTENCE_LENGTH = 160;
const SUMMARY_SENTENCES = 3;
const MAX_NAMED_FILES = 3;

const firstSentence = (text: string): string =>
  oneLine(text.split(/(?<=[.?!])\s/, 1)[0] ?? "", SENTENCE_LENGTH);

/** The first sentence of each task in a transcript, or failing that, of the text. */
function taskSentences(request: string): string[] {
  const tasks = [...request.matchAll(/^Task: (.+(?:\n.+)*)/gm)].map(([, task = ""]) => task);
  return (tasks.length > 0 ? tasks : [request]).map(firstSentence);
}

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z][a-z0-9]{3,}/g));

const newTaskIn = (request: string): string =>
  request.slice(request.lastIndexOf("New task: ") + "New task: ".length, request.lastIndexOf("\n---\n"));

const REFERS_BACK = /\b(it|that|those|them|same|again|earlier|before|previous|above|too|also)\b/i;

/** Repeats the task, and names the outlined files that share the most words with it. */
function chooseFiles(request: string): string {
  const task = newTaskIn(request);
  const taskWords = wordsOf(task);
  const paths = [...request.matchAll(/^(.+) \(signatures only\)\n(`{3,})\n[\s\S]*?^\2$/gm)]
    .map(([outline, path]) => ({
      path,
      shared: [...wordsOf(outline)].filter((word) => taskWords.has(word)).length,
    }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MAX_NAMED_FILES)
    .map(({ path }) => path);
  return `TASK: ${task.trim().replace(/\s+/g, " ")}\nFILES: ${paths.join(", ")}`;
}

/** A helper model's part, played by a fixed rule from the request alone. It knows nothing of the scenario. */
export function offlineHelperReply(messages: readonly Message[], purpose: Exclude<Purpose, "step">): string {
  const request = messages.at(-1)?.content ?? "";
  if (purpose === "select") return chooseFiles(request);
  if (purpose === "gate") return REFERS_BACK.test(newTaskIn(request)) ? "YES" : "NO";
  return taskSentences(request)
    .slice(purpose === "memory" ? -1 : -SUMMARY_SENTENCES)
    .join(" ");
}
