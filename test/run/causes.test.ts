import { expect, test } from "vitest";
import { explainFailure } from "../../src/accounting/results/failures.ts";
import { REPLY_FORMS } from "../../src/agents/one-shot/one-shot.ts";
import { quizScenario, runQuietly, serve } from "../support/workspace.ts";

const ending = (message, finish_reason, usage) => ({
  status: 200,
  body: { choices: [{ message, finish_reason }], usage },
});
const setAlpha = (value) => `alpha.py\n\`\`\`python\nALPHA = ${value}\n\`\`\``;
const question = { check: { equals: 22 }, needs: ["BRAVO = 22"] };
const edit = (python, more) => ({ file: "alpha.py", check: { python, ...more } });

const STEPS = [
  ["overflow", question, { overflow: true }],
  ["cut-off", question, ending({ content: "", reasoning: "Let me think" }, "length")],
  ["cut-off", question, ending({ content: "ANSWER: 22" }, "length")],
  ["cut-off", question, ending({ content: "<think>Hm" }, "stop", { completion_tokens: 1024 })],
  [undefined, question, ending({ content: "ANSWER: 22\n\nThis is because" }, "length")],
  ["context", { ...question, needs: ["ZULU = 1"] }, "I cannot tell."],
  ["unreadable", question, "ANSWER: 22 or 23"],
  ["wrong", question, "ANSWER: 23"],
  ["other", question, { blocked: true }],
  [
    "unreadable",
    { ...edit("import alpha; assert alpha.f() == 1"), reference: "```python\ndef f():\n    return 1\n```" },
    "Done.",
  ],
  [
    "earlier-step",
    { ...edit("import alpha; assert alpha.f() + alpha.ALPHA == 6"), reference: setAlpha(5) },
    setAlpha(5),
  ],
  ["wrong", edit("import alpha; assert alpha.ALPHA == 6"), setAlpha(7)],
  ["other", edit("while True: pass", { timeout: 0.2 }), setAlpha(8)],
];

test("each failed step has its cause, and only a wrong reply is called the model's mistake", async () => {
  const steps = STEPS.map(([, step], at) => ({ id: `s${at}`, task: `Task ${at}.`, ...step }));
  const { options, requests } = await serve((_, at) => STEPS[at][2]);
  const { results } = await runQuietly({
    ...options,
    scenario: quizScenario({ steps }),
    strategy: ["naive"],
  });
  const [variant] = results.variants;
  expect(variant.steps.map(({ cause }) => cause)).toEqual(STEPS.map(([cause]) => cause));
  for (const step of variant.steps.filter(({ passed }) => !passed)) {
    const said = explainFailure(step, variant, true);
    expect(said.includes("wrong"), said).toBe(step.cause === "wrong");
    expect(said.includes("--max-output-tokens"), said).toBe(step.cause === "cut-off");
  }
  for (const [at, { messages }] of requests.entries()) {
    const form = REPLY_FORMS[steps[at].check.equals ? "question" : "edit"];
    expect(messages.at(-1).content).toContain(`Task ${at}.`);
    expect(messages.at(-1).content.endsWith(`\n\n${form}`)).toBe(true);
  }
});

test("the form of a reply reaches no helper", async () => {
  const { options, requests } = await serve(() => "ANSWER: 1");
  await runQuietly({ ...options, scenario: quizScenario(), strategy: ["optimized"], summaryThreshold: 30 });
  const summaries = requests.filter(({ messages }) => messages.length === 1);
  expect(summaries.length).toBeGreaterThan(0);
  expect(JSON.stringify(summaries.map(({ messages }) => messages))).not.toContain("your last line");
});
