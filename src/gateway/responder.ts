import type { Backend, ChatRequest, MakerRoute, Sending } from "../backends/types.ts";
import type { Outcome } from "../conversation/exchange.ts";
import { StoppedError } from "../core/errors.ts";
import type { BackendFacts, Call } from "../journal/events.ts";
import { type Attempt, countedBackend, type RunRecord, sameBackend } from "../journal/record.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A call is known by its place in the run, not by its prompt, which repeats from trial to trial. */
export type CallAddress = Pick<Call, "arm" | "step" | "index" | "purpose"> & { readonly trial: number };

/** What the offline model may know beyond the request. No other responder looks at it. */
export interface Scene {
  readonly workspace: Workspace;
  /** The step's calls so far. */
  readonly calls: readonly Call[];
}

/** Whatever answers calls: a model, the offline script, or a saved run. */
export interface Responder {
  readonly backend: BackendFacts;
  /** The route on which it takes a program's request as it came. */
  readonly route?: MakerRoute | undefined;
  /** For a replay: the trial as it was recorded, which the gateway answers from first. */
  recording?(trial: number): Attempt | undefined;
  respond(request: ChatRequest, address: CallAddress, scene: Scene, sending: Sending): Promise<Outcome>;
}

export function liveResponder(backend: Backend, helperModel = backend.model): Responder {
  const { provider, model, contextWindow } = backend;
  return {
    backend: { provider, model, helperModel, contextWindow, measuresModel: true },
    route: backend.route,
    respond: (request, _address, _scene, sending) => backend.chat(request, sending),
  };
}

export function replayResponder(source: RunRecord): Responder {
  const original = countedBackend(source);
  return {
    backend: {
      ...original,
      provider: "replay",
      recordedProvider: original.recordedProvider ?? original.provider,
    },
    recording: (trial) =>
      source.attempts.find((attempt) => attempt.trial === trial && sameBackend(attempt.backend, original)),
    async respond(_, { trial, arm, step }) {
      throw new StoppedError(
        `${source.folder} has no reply for trial ${trial}, ${arm}, step ${step}. ` +
          "Replay the scenario, strategies and trials that it ran.",
      );
    },
  };
}
