import { expect, test } from "vitest";
import { MESSAGES, setUp } from "./setup.ts";

const PROMPT_TOKENS = 500;
const refusing = (status, message) => ({ status, body: { error: { message } } });

const LIMITS = {
  "tokens a minute": (budget, prompt) =>
    budget + prompt > 3000 &&
    refusing(
      413,
      `Request too large on tokens per minute (TPM): Limit 3000, Requested ${budget + prompt}, please reduce your message size`,
    ),
  "output tokens a minute": (budget) =>
    budget > 1000 &&
    refusing(
      429,
      `Rate limit reached on output tokens per minute (OTPM): Limit 1000, Used 0, Requested ${budget}. Please try again in 1s.`,
    ),
  "the window, in OpenAI's words": (budget, prompt) =>
    budget + prompt > 3000 &&
    refusing(
      400,
      `This model's maximum context length is 3000 tokens. However, you requested ${budget + prompt} tokens (${prompt} in the messages).`,
    ),
  "the window, in vLLM's": (budget, prompt) =>
    budget + prompt > 3000 &&
    refusing(
      400,
      `'max_tokens' is too large: ${budget}. This model's maximum context length is 3000 tokens and your request has ${prompt} input tokens (${budget} > 3000 - ${prompt}).`,
    ),
};

async function askUnder(limit, prompt = PROMPT_TOKENS) {
  const budgetOf = ({ body }) => body.max_completion_tokens ?? body.max_tokens;
  const { open, server, waits } = await setUp("groq", {
    respond: (request) => limit(budgetOf(request), prompt) || "fine",
  });
  const backend = await open();
  const outcome = await backend.chat({ model: backend.model, messages: MESSAGES, maxOutputTokens: 4096 });
  return { outcome, waits, budgets: server.requests.map(budgetOf) };
}

test.each(Object.entries(LIMITS))("a reply's budget that is over %s is lowered to fit", async (_, limit) => {
  const { outcome, budgets, waits } = await askUnder(limit);
  expect(budgets).toEqual([4096, outcome.outputLimit]);
  expect(outcome.outputLimit).toBeGreaterThanOrEqual(1000);
  expect(outcome).toMatchObject({ text: "fine", notes: [expect.stringContaining("--max-output-tokens")] });
  expect(waits).toEqual([]);
});

test("a prompt that leaves no room for a reply is an overflow", async () => {
  const { outcome, budgets } = await askUnder(LIMITS["tokens a minute"], 2900);
  expect([outcome.kind, budgets]).toEqual(["overflow", [4096]]);
});

test("so is one that a smaller budget does not help", async () => {
  const { outcome, budgets } = await askUnder(() =>
    refusing(413, "On tokens per minute: Limit 3000, Requested 3100"),
  );
  expect([outcome.kind, budgets.length]).toEqual(["overflow", 2]);
});

test.each([
  "prediction aborted, token repeat limit reached",
  'unexpected tokens remaining in message header: Some("a")',
])("%j is the model's failure, and no outage", async (error) => {
  const { ask, waits } = await setUp("ollama", { respond: () => ({ status: 500, body: { error } }) });
  expect([await ask(), waits]).toEqual([{ kind: "reply", text: "", finish: "aborted" }, []]);
});
