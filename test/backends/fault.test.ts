import fc from "fast-check";
import { expect, it } from "vitest";
import { refusal } from "../../src/wire/fault.ts";

const faultOf = (status: number, body: string, retryAfter: string | null = null) =>
  refusal({ status, body, retryAfter }, []);

it.each([
  [400, '{"error":{"message":"Too long","code":"context_length_exceeded"}}', "overflow"],
  [400, "This model's maximum context length is 4096 tokens. However, you requested 5000", "overflow"],
  [400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096", "overflow"],
  [400, "Trying to keep the first 9000 tokens when context the overflows.", "overflow"],
  [400, "Context size has been exceeded.", "overflow"],
  [500, "the input length exceeds the context length", "overflow"],
  [429, "Request too large for model on tokens per min (TPM): Limit 8000, Requested 9000", "overflow"],
  [500, "Context size has been exceeded.", "outage"],
  [
    500,
    '{"error":"XML syntax error on line 3: element <function> closed by </parameter>"}',
    "bad-generation",
  ],
  [500, `{"error":"invalid character 'p' looking for beginning of object key string"}`, "bad-generation"],
  [500, '{"error":"unexpected end of JSON input"}', "bad-generation"],
  [500, '{"error":"EOF"}', "bad-generation"],
  [500, '{"error":"an error was encountered while running the model: unexpected EOF"}', "outage"],
  [400, `{"error":"invalid character 'p' looking for beginning of value"}`, "refused"],
  [500, "Jinja Exception: Conversation roles must alternate user/assistant", "refused"],
  [500, "context deadline exceeded", "outage"],
  [429, "Rate limit reached on tokens per minute (TPM)", "rate-limit"],
  [
    429,
    'You exceeded your current quota "quotaId":"GenerateRequestsPerMinutePerProjectPerModel"',
    "rate-limit",
  ],
  [429, 'You exceeded your current quota "quotaId":"GenerateRequestsPerDayPerProjectPerModel"', "quota"],
  [429, "Rate limit reached on tokens per day (TPD)", "quota"],
  [400, '{"error":{"message":"Gone","code":"model_decommissioned"}}', "not-found"],
  [400, "`max_tokens` must be at most 8192, which is less than the `context_window`", "refused"],
])("classes %i %s as %s", (status, body, kind) => {
  expect(faultOf(status, body).kind).toBe(kind);
});

it("reads a wait in seconds, as a date, or from Gemini's body, and ignores nonsense", () => {
  expect(faultOf(429, "", "1.5").retryAfterMs).toBe(1500);
  expect(faultOf(429, "", new Date(Date.now() + 100_000).toUTCString()).retryAfterMs).toBeGreaterThan(60_000);
  expect(faultOf(429, '{"error":{"details":[{"retryDelay": "34s"}]}}').retryAfterMs).toBe(34_000);
  for (const nonsense of ["soon", "-5", ""]) expect(faultOf(429, "", nonsense).retryAfterMs).toBeUndefined();
});

it("shows no part of a key, wherever the shortening of the message falls", () => {
  const keys = fc.stringMatching(/^[\w+/=."\\-]{8,40}$/).map((rest) => `KEY${rest}`);
  const property = fc.property(keys, fc.nat(320), fc.boolean(), (key, padding, isKnownShape) => {
    const text = "x".repeat(padding) + key;
    const body = JSON.stringify(isKnownShape ? { error: { message: text } } : { detail: text });
    expect(refusal({ status: 401, body, retryAfter: null }, [key]).message).not.toContain("K");
  });
  fc.assert(property, { seed: 1 });
});

it("hides a short secret only where it stands as a word", () => {
  const { message } = refusal({ status: 401, body: "the latest key is test", retryAfter: null }, ["test"]);
  expect(message).toBe("HTTP 401: the latest key is [hidden]");
});
