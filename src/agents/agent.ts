import type { Delta, Outcome } from "../conversation/exchange.ts";
import type { Excerpt } from "../conversation/transcript.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { CacheOutlook, Strategy } from "../strategies/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AddOnFile } from "./add-on/add-on-file.ts";

/** A step as an agent may know it. */
export interface Task {
  readonly id: string;
  readonly text: string;
  readonly kind: "edit" | "question";
  readonly key?: never;
}

/** All that an agent knows of its run. */
export interface Arm {
  readonly strategy: Strategy;
  readonly addOn: AddOnFile | undefined;
  /** The conventions file, as it was before the first step. */
  readonly conventions: Excerpt | undefined;
  /** The primary price's cache, after the pause before a step, and with no pause. */
  readonly cache: { before(task: Task): CacheOutlook; readonly withinStep: CacheOutlook };
  readonly maxRequests: number;
  warn(clause: string): void;
  count(text: string): number;
  countInput(request: Delta): number;
}

export interface Ending {
  /** Of the step's last request. */
  readonly outcome: Outcome;
  readonly filesSent: readonly string[];
  readonly hitRequestLimit?: boolean | undefined;
  /** Why the agent itself broke down, which fails the step. */
  readonly failure?: string | undefined;
}

export const NO_REPLY: Outcome = { kind: "reply", text: "", finish: "stop" };

/** Works on one arm's steps, in order. */
export interface Agent {
  /** Its edits are written in its last reply, and not made in the workspace. */
  readonly editsInReply?: boolean;
  work(task: Task, workspace: Workspace, gateway: Gateway): Promise<Ending>;
  close?(): Promise<void>;
}
