import type { Item } from "./outline.ts";

/** The words that a task writes as names of code: `limit`, default_size, main(), "a constant called limit". */
function namesInTask(task: string): Set<string> {
  const words = [...task.matchAll(/(?<![\w.])\w+\b(?!\.\w)/g)].filter(({ 0: word, index }) => {
    const before = task.slice(Math.max(0, index - 12), index);
    const after = task.slice(index + word.length, index + word.length + 12);
    return (
      /_|.[A-Z]/.test(word) ||
      /(?:`|\b(?:constant|variable|function|called|named) )$/.test(before) ||
      /^(?:\(| = | (?:constant|variable|function)\b)/.test(after)
    );
  });
  return new Set(words.map(([word]) => word));
}

/** The items that the task asks for by name, which are no examples however much they look like one. */
export function askedFor(items: readonly Item[], file: readonly Item[], task: string): Set<Item> {
  const named = namesInTask(task);
  // A task also names parameters and existing variables, and examples set variables of the same names.
  const parameters = items
    .filter(({ kind }) => kind === "function")
    .flatMap(({ code }) => code.slice(code.indexOf("("), code.indexOf(")")).match(/\w+/g) ?? []);
  for (const name of [...parameters, ...file.flatMap(({ names }) => names)]) named.delete(name);
  const asked = items.filter(({ names }) => names.some((name) => named.has(name)));
  const hasMain = asked.some(({ names }) => names[0] === "main");
  const startsProgram = ({ kind, uses }: Item): boolean =>
    kind === "main" && (task.includes("__main__") || (hasMain && uses.has("main")));
  return new Set([...asked, ...items.filter(startsProgram)]);
}
