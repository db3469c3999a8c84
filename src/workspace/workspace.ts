import type { Repo } from "../repo/snapshot.ts";
import type { CheckResult } from "./check-result.ts";

/** An arm's files during one step, and the ways to run them. It holds no check, reference or git history. */
export interface Workspace {
  /** As the step found them. */
  readonly original: Repo;
  repo: Repo;
  /** Text as `repo` would hold it, with the repo's secrets masked. */
  masked?(text: string): string;
  /** Why no file can be made at a path that `repo` has room for. */
  whyUnwritable?(path: string): string | undefined;
  /** In the sandbox. What the code writes is thrown away. */
  runPython(code: string): Promise<CheckResult>;
  /** The scenario's `test` command, in a scratch copy. Undefined where there is none, or commands are not allowed. */
  readonly runTests: ((paths: readonly string[]) => Promise<CheckResult>) | undefined;
  /** The words of the command that `runTests` runs when it is given no paths. */
  readonly testCommand: readonly string[] | undefined;
  /** While a program works, `repo` stays as the step found it. This gives a file as the program has it now. */
  textOnDisk?: (path: string) => string | undefined;
  /** Lays `repo` on disk with the user's dependencies, as an agent may see it. The folder is new or empty. */
  copyTo(folder: string): Promise<void>;
}
