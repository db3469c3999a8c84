import type { ChatRequest } from "../wire/calls.ts";
import type { Fault } from "../wire/fault.ts";
import { withAlternatingRoles, withoutSystemRole } from "./roles.ts";

interface Adaptation {
  /** The parameter as a server's complaint names it. */
  readonly named: RegExp;
  /** A complaint about its value, which another form would not mend. */
  readonly unless?: RegExp;
  /** What was done, as a sentence for the report. */
  readonly says: string;
  apply(request: ChatRequest): ChatRequest;
}

const ADAPTATIONS: readonly Adaptation[] = [
  {
    named: /\bmax_tokens\b/,
    unless: /too (large|high|big)|(less|greater|more) than|at most|maximum allowed|exceed|<=|range/i,
    says: "The server refused max_tokens, so the output cap was sent as max_completion_tokens.",
    apply: (request) => ({ ...request, capField: "max_completion_tokens" }),
  },
  {
    named: /\btemperature\b/i,
    says: "The server refused temperature, so the model ran at its own, and --temperature had no effect.",
    apply: (request) => ({ ...request, temperature: undefined }),
  },
  {
    named: /\bseed\b/i,
    says: "The server refused seed, so --seed had no effect, and the run may not repeat.",
    apply: (request) => ({ ...request, seed: undefined }),
  },
  {
    named: /\breasoning(_content|_details)?\b/,
    unless: /must be passed|missing|required/i,
    says: "The server refused the model's own reasoning, so it was not sent back. It still counts as input.",
    apply: (request) => ({
      ...request,
      messages: request.messages.map((message) => ({ ...message, echo: undefined })),
    }),
  },
  {
    named: /\broles must alternate\b/i,
    says: "The server refused two user messages in a row, so those were sent as one.",
    apply: (request) => ({ ...request, messages: withAlternatingRoles(request.messages) }),
  },
  {
    named: /\bsystem (role|messages?) (is |are )?not supported\b/i,
    says: "The server refused a system message, so its text was sent as the user's.",
    apply: (request) => ({ ...request, messages: withoutSystemRole(request.messages) }),
  },
];

/** Learns which parameters one server refuses, and sends every later request in the form that it takes. */
export function createAdapter(notify: (line: string) => void) {
  const learned = new Set<Adaptation>();
  return async <Result>(
    request: ChatRequest,
    send: (request: ChatRequest) => Promise<Result>,
  ): Promise<{ result: Result; notes: string[] }> => {
    for (;;) {
      const used = [...learned];
      try {
        const result = await send(used.reduce((adapted, { apply }) => apply(adapted), request));
        return { result, notes: used.map(({ says }) => says) };
      } catch (error) {
        const { kind, complaint = "" } = error as Partial<Fault>;
        const fitting = ADAPTATIONS.filter(
          (each) =>
            kind === "refused" &&
            !used.includes(each) &&
            each.named.test(complaint) &&
            !each.unless?.test(complaint),
        );
        if (fitting.length === 0) throw error;
        for (const adaptation of fitting.filter((each) => !learned.has(each))) {
          learned.add(adaptation);
          notify(adaptation.says);
        }
      }
    }
  };
}
