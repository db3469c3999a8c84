import { oneLine } from "../../core/text.ts";

import type { Responder } from "../../gateway/responder.ts";
import { missingNeeds, type Step } from "../../scenarios/scenario.ts";
import type { Setup } from "../setup.ts";
import { offlineHelperReply } from "./helper-replies.ts";
import { CANNOT_TELL, nextMove } from "./scripted-model.ts";
import { shellMismatch, shellReply } from "./shell.ts";

/** Stands in for a model. It gives a step's reference if, and only if, the request holds what the step needs. */
export function offlineResponder(
  { scenario, settings: { contextWindow }, strategies, programs }: Setup,
  warn: (text: string) => void = () => {},
): Responder {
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
      if (program?.file.shell) {
        const { name, shell } = program.file;
        const mismatch = step === scenario.steps[0] && shellMismatch(request, shell);
        if (mismatch)
          warn(`Warning: the shell in the agent file of ${name} names ${oneLine(mismatch, 300)}.`);
        return { ...say(""), ...(await shellReply(scenario, step, request, scene, shell)) };
      }
      if (program || !request.tools)
        return say(missingNeeds(step.key, request.messages).length === 0 ? reference : CANNOT_TELL);

      const move = await nextMove(scenario, step, request, scene);
      if (typeof move === "string") return say(move);
      return {
        ...say(""),
        calls: move.map(([name, given]) => ({ id: "", name, arguments: JSON.stringify(given) })),
      };
    },
  };
}
