import { z } from "zod";
import { parseJson } from "../core/parse-json.ts";
import { oneLine } from "../core/text.ts";
import { scrub } from "./scrub.ts";

export type FaultKind =
  // These may pass, and are retried.
  | "rate-limit"
  | "outage"
  | "unreachable"
  | "timeout"
  // These are results of the step.
  | "overflow"
  | "bad-generation"
  // These lose the backend at once.
  | "quota"
  | "key"
  | "no-tools"
  | "not-found"
  | "refused";

/** One failed request. The message is a clause that is safe to show. */
export class Fault extends Error {
  override readonly name = "Fault";
  readonly kind: FaultKind;
  readonly retryAfterMs: number | undefined;
  /** What the model wrote, where the provider refused its own model's output. */
  readonly generated: string | undefined;
  /** All that the server said was wrong, for matching. It is never shown. */
  readonly complaint: string | undefined;
  /** It is certain that no model ran. */
  readonly isUnbilled: boolean;

  constructor(
    kind: FaultKind,
    message: string,
    more: { retryAfterMs?: number; generated?: string; complaint?: string; isUnbilled?: boolean } = {},
  ) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = more.retryAfterMs;
    this.generated = more.generated;
    this.complaint = more.complaint;
    this.isUnbilled = more.isUnbilled ?? false;
  }
}

const OVERFLOW = new RegExp(
  [
    "context_length_exceeded|reduce the length of the (messages|input)", // OpenAI, Groq
    "exceed_context_size|exceeds? (the )?(available |model's |max(imum)? )*context", // llama.cpp, Ollama
    "maximum (context|model) length|context length is only", // vLLM
    "(greater|longer) than the context length|context (the )?overflows|reached context length", // LM Studio
    "input token count.{0,40}exceeds|payload size exceeds", // Gemini
    "(prompt|input) (is )?too long",
    "exceed context limit", // Anthropic
  ].join("|"),
  "i",
);
const NO_TOOLS = new RegExp(
  [
    "(not|n't) support (tool|function)|found that support tool", // Ollama, OpenRouter
    "(tool|function)[ _-]?(call|use|s\\b).{0,30}not (supported|enabled)", // Groq, Gemini
    "enable-auto-tool-choice|requires --jinja|unsupported param\\w*: .?tools", // vLLM, llama.cpp
  ].join("|"),
  "i",
);
const UNPARSABLE_OUTPUT = new RegExp(
  [
    "tool_use_failed|output_parse_failed|json_validate_failed", // Groq
    "error parsing tool call|tool call parsing failed|prediction aborted|token repeat limit", // Ollama
    "unexpected tokens? (remaining in message header|\\d+ while expecting)|harmony ?(parser|error)", // gpt-oss, on vLLM and Ollama
    "failed to parse (input at pos|tool call)|output that does not match the expected", // llama.cpp
  ].join("|"),
  "i",
);
/** Ollama hands on the error of Go's XML or JSON reader, with no word that it was reading its model's tool call. */
const GO_READER_ERROR =
  /XML syntax error|expected element type|"error": ?"(?:EOF"|(?:failed to parse \w+: )?(?:invalid character '|unexpected end of JSON|json: cannot unmarshal))/;
/** llama.cpp answers 500 where the model's chat template refuses a conversation. */
const TEMPLATE_ERROR = /jinja|roles must alternate|system role (is )?not supported/i;
const SPENT_QUOTA = /per[ _-]?day|daily (quota|limit)|insufficient_quota/i;
/** Anthropic says this with status 400, and either maker may in the middle of a stream. */
const NO_CREDIT =
  /credit balance is too low|billing_error|insufficient_quota|billing_hard_limit|reached your (specified )?(\w+ )?API usage limits|spend(ing)? limit/i;
/** These come from a gateway that gave up waiting, so the model may have run. */
const GATEWAY_GAVE_UP = [408, 499, 502, 504, 520, 524];

/** A limit, then what a request counted against it with its reply's budget: Groq's and OpenAI's, then vLLM's. */
const LIMIT_AND_REQUESTED = [
  /\btokens\b.{0,60}?\bLimit:? ([\d,]+)(?:, Used:? [\d,]+)?,? Requested:? ~?([\d,]+)/i,
  /maximum context length is (\d+).{0,200}?(?:total of (?:at least )?|you requested (?:about )?(?=\d+ tokens))(\d+)/is,
];

/** By how many tokens a refusal says that the request was over a limit. */
export function excessTokensIn(complaint: string): number {
  const [, limit = "", requested = ""] =
    LIMIT_AND_REQUESTED.map((form) => form.exec(complaint)).find(Boolean) ?? [];
  const [, budget, left, input] = /(\d+) > (\d+) - (\d+)/.exec(complaint) ?? [];
  if (input) return Number(budget) - (Number(left) - Number(input));
  return Number(requested.replaceAll(",", "")) - Number(limit.replaceAll(",", ""));
}

/** Classifies an error by its status and body. Some servers send errors with status 200. */
export function refusal(
  response: { status: number; body: string; retryAfter: string | null },
  secrets: readonly string[],
): Fault {
  const { status, body, retryAfter } = response;
  const { message, failed_generation: generated } = errorOf(body);
  // Scrubbed before it is shortened, or half a key could remain.
  const detail = oneLine(scrub(message, secrets), 300);
  const label = status < 300 ? "an error in the reply" : `HTTP ${status}`;
  const kind = kindOf(status, body, retryAfter);
  return new Fault(kind, detail ? `${label}: ${detail}` : label, {
    isUnbilled: status >= 300 && !GATEWAY_GAVE_UP.includes(status) && kind !== "bad-generation",
    retryAfterMs: namedWaitMs(retryAfter, body),
    generated,
    complaint: complaintIn(parseJson(body) ?? body),
  });
}

function kindOf(status: number, body: string, retryAfter: string | null): FaultKind {
  if (status === 413) return "overflow";
  if (!retryAfter && NO_CREDIT.test(body)) return "quota";
  if (status < 300 && /rate_limit_(error|exceeded)/.test(body)) return "rate-limit";
  if (status === 429) {
    if (SPENT_QUOTA.test(body)) return "quota";
    // No wait helps a request that is over the whole limit.
    return /request too large/i.test(body) || excessTokensIn(body) > 0 ? "overflow" : "rate-limit";
  }
  // OpenRouter names a wait where requests in flight, and not the balance, have used up the budget.
  if (status === 402) return retryAfter ? "rate-limit" : "quota";
  if (status === 401 || status === 403 || /API_KEY_INVALID|API key not valid/.test(body)) return "key";
  if (NO_TOOLS.test(body)) return "no-tools";
  if (status === 404 || /model_(decommissioned|not_found)/.test(body)) return "not-found";
  if (UNPARSABLE_OUTPUT.test(body)) return "bad-generation";
  if ((status === 500 || status < 300) && GO_READER_ERROR.test(body)) return "bad-generation";
  if (OVERFLOW.test(body)) return "overflow";
  if (TEMPLATE_ERROR.test(body)) return "refused";
  // As a 500, llama.cpp means by this that parallel requests filled its shared cache, which passes.
  if (status < 500 && /context size has been exceeded/i.test(body)) return "overflow";
  // 498 is Groq's "out of capacity".
  return status >= 500 || status < 300 || status === 408 || status === 498 ? "outage" : "refused";
}

const Detail = z.object({ message: z.string(), failed_generation: z.string().optional().catch(undefined) });
const ErrorBody = z.union([
  z.object({ error: z.string() }).transform(({ error }) => ({ message: error })),
  z.object({ error: Detail }).transform(({ error }) => error),
  Detail,
]);

function errorOf(body: string): z.infer<typeof Detail> {
  try {
    return ErrorBody.parse(JSON.parse(body));
  } catch {
    return { message: body };
  }
}

/** An error's own words and the fields that it points at, without the copy of the request that some servers add. */
function complaintIn(error: unknown, depth = 0): string {
  if (typeof error === "string") return error;
  if (typeof error !== "object" || error === null || depth > 8) return "";
  const said = Object.entries(error).filter(([key]) =>
    /^(\d+|errors?|details?|message|msg|param|loc|metadata|raw)$/.test(key),
  );
  return said.map(([, value]) => complaintIn(value, depth + 1)).join(" ");
}

/** Retry-After is seconds or a date. Gemini names its wait in the body instead. */
function namedWaitMs(retryAfter: string | null, body: string): number | undefined {
  const named = retryAfter?.trim() || /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  if (!named) return undefined;
  const waitMs = Number.isNaN(Number(named)) ? Date.parse(named) - Date.now() : Number(named) * 1000;
  return waitMs >= 0 ? waitMs : undefined;
}
