import type { AgentFile } from "../../agents/program/agent-file.ts";
import { DEFAULT_MAX_REQUESTS } from "../../core/defaults.ts";
import { oneLine } from "../../core/text.ts";
import type { Responder } from "../../gateway/responder.ts";
import { missingNeeds, type Step } from "../../scenarios/scenario.ts";
import type { Setup } from "../setup.ts";
import { offlineHelperReply } from "./helper-replies.ts";
import { shellMismatch } from "./program-calls.ts";
import { programReply } from "./program-reply.ts";
import { asBuiltInCall, builtInMeaning, CANNOT_TELL, nextMove } from "./scripted-model.ts";

/** Stands in for a model. It gives a step's reference only if the request holds what the step needs. */
export function offlineResponder(
  { scenario, settings: { contextWindow, maxRequests = DEFAULT_MAX_REQUESTS }, strategies, programs }: Setup,
  warn: (text: string) => void = () => {},
): Responder {
  const warned = new Set<AgentFile>();
  return {
    backend: {
      provider: "offline",
      model: "offline",
      helperModel: "offline",
      contextWindow,
      measuresModel: false,
    },
    async respond(request, address, scene) {
      const say = (text: string) => ({ kind: "reply", text, finish: "stop" }) as const;
      if (address.purpose !== "step") return say(offlineHelperReply(request.messages, address.purpose));
      const step = scenario.steps.find(({ id }) => id === address.step) as Step;
      const { reference } = step.key;
      if (reference === undefined) return say("I cannot answer this offline.");
      const program = programs.get(strategies.find(({ name }) => name === address.arm)?.agent ?? "");
      const given = { ...scene, scenario, step, maxRequests };
      if (program?.file.shell || program?.file.tools) {
        const { file } = program;
        const mismatch =
          step === scenario.steps[0] && !warned.has(file) && shellMismatch(file, request.tools);
        if (mismatch) {
          warned.add(file);
          warn(`Warning: the shell in the agent file of ${file.name} names ${oneLine(mismatch, 300)}.`);
        }
        return { ...say(""), ...(await programReply(file, request, given)) };
      }
      if (program || !request.tools)
        return say(missingNeeds(step.key, request.messages).length === 0 ? reference : CANNOT_TELL);

      const move = await nextMove({
        ...given,
        messages: request.messages,
        canSearch: true,
        canTest: request.tools.some(({ name }) => name === "test"),
        meaningOf: builtInMeaning,
      });
      return typeof move === "string" ? say(move) : { ...say(""), calls: move.map(asBuiltInCall) };
    },
  };
}
