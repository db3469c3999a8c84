import { appendFileSync, closeSync, openSync } from "node:fs";
import { fileProblem, StoppedError } from "../core/errors.ts";
import { hashText } from "../core/text.ts";
import { checksumOf } from "./checksum.ts";
import type { Event, Header, Plan } from "./events.ts";
import { journalPath, writeWhole } from "./folders.ts";
import { readLines } from "./lines.ts";
import { lockRun } from "./lock.ts";
import { toStored } from "./stored.ts";

export interface Journal {
  /** Returns once the event is with the operating system, so that killing the process cannot lose it. */
  append(event: Event): void;
  close(): void;
}

/** Writes the journal anew with these lines, whole or not at all, and goes on from there. */
function startWith(path: string, lines: readonly object[], lock: () => () => void): Journal {
  const storedHashes = new Set<unknown>(lines.flatMap((line) => ("hash" in line ? [line.hash] : [])));
  let sum = "";
  const toText = (line: object): string => {
    sum = checksumOf(sum, line);
    return `${JSON.stringify({ ...line, sum })}\n`;
  };
  writeWhole(path, lines.map(toText).join(""));
  const unlock = lock();
  let descriptor: number | undefined = openSync(path, "a");
  let failure: StoppedError | undefined;
  const close = (): void => {
    if (descriptor === undefined) return;
    closeSync(descriptor);
    descriptor = undefined;
    unlock();
  };
  return {
    close,
    append(event) {
      if (descriptor === undefined) throw failure ?? new StoppedError(`The journal ${path} is closed.`);
      let textLines = "";
      const stored = toStored(event, (text) => {
        const hash = hashText(text);
        if (!storedHashes.has(hash)) textLines += toText({ type: "text", hash, text });
        storedHashes.add(hash);
        return hash;
      });
      try {
        appendFileSync(descriptor, textLines + toText(stored));
      } catch (error) {
        // Only the last line may be torn, so nothing more is written.
        close();
        failure = new StoppedError(
          `Cannot write the journal ${path}: ${fileProblem(error)}. What it holds is saved. Mend that, then add --resume.`,
        );
        throw failure;
      }
    },
  };
}

export const createJournal = (folder: string, header: Header, plan: Plan): Journal =>
  startWith(journalPath(folder), [header, plan], () => lockRun(folder));

/** Opens a saved journal to go on with it. That upgrades an older version, and mends a torn last line or a changed encoding. */
export function reopenJournal(folder: string): Journal {
  const unlock = lockRun(folder);
  const path = journalPath(folder);
  return startWith(
    path,
    Array.from(readLines(path), ({ line }) => line),
    () => unlock,
  );
}
