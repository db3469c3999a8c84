import { type AddOnFile, commandOf, openScratchFor } from "./add-on-file.ts";
import { confinedFailure, failureOf } from "./failure.ts";
import { commandIn, mayChange } from "./tool-kinds.ts";

export interface ToolOutput {
  readonly name: string;
  readonly call: string;
  readonly result: string;
}

/** A filter with a home of its own, where it may keep state. Give it one result at a time. */
export interface Filter {
  /** Rejects with an `AddOnFailure`. */
  apply(output: ToolOutput, signal?: AbortSignal): Promise<string>;
  close(): void;
}

export const isFiltered = ({ tools }: AddOnFile, { name, result }: ToolOutput): boolean =>
  result !== "" && mayChange(tools, name);

export function openFilter(file: AddOnFile): Filter {
  const scratch = openScratchFor(file);
  return {
    async apply(output, signal) {
      const { name, call, result } = output;
      if (!isFiltered(file, output)) return result;
      const exit = await scratch.run({
        ...commandOf(file, scratch, { command: commandIn(name, call), tool: name }),
        input: result,
        timeoutSeconds: file.timeout,
        ...(signal && { signal }),
      });
      // What it printed may quote the text that it was given, and reports get shared.
      if (exit.problem) throw failureOf(file, exit, false);
      if (result.trim() && !exit.stdout.trim()) throw confinedFailure(file, "answered with nothing");
      // Half of a surrogate pair does not survive the pipe, and that is no change of the filter's.
      return exit.stdout === Buffer.from(result).toString() ? result : exit.stdout;
    },
    close: scratch.remove,
  };
}
