import { getEncoding } from "js-tiktoken";
import { expect, test } from "vitest";
import { perfectModel } from "../support/perfect-model.ts";
import { runQuietly, serve } from "../support/workspace.ts";

test("offline, both arms pass everything, and optimized summarizes and sends at least 60% less", async () => {
  const { results } = await runQuietly({});
  for (const variant of results.variants)
    expect(variant).toMatchObject({ stepsPassed: 6, smokePassed: true, passed: true });
  expect(results.variants[1].helperCalls).toBeGreaterThanOrEqual(1);
  expect(results.savings[0].inputPct).toBeGreaterThanOrEqual(60);
  expect(results.savings[0]).toMatchObject({ parity: true, verdict: "inconclusive" });
  expect(results.run.measuresModel).toBe(false);
});

test.each([
  ["no edit", "I would rather not."],
  ["a wrong edit and a wrong answer", "```python\ndef chunked(items, n):\n    yield items\n```\nANSWER: 7"],
  ["code that exits early", "```python\nimport sys\nDONE = sys.exit(0)\n```"],
])("a model that gives %s passes nothing", async (_, reply) => {
  const { options } = await serve(() => reply);
  const { results } = await runQuietly({ ...options });
  expect(results.variants.map(({ stepsPassed, smokePassed }) => [stepsPassed, smokePassed])).toEqual([
    [0, false],
    [0, false],
  ]);
  expect(results.savings[0].parity).toBe(false);
  expect(results.conclusion).toBe("No strategy passed a step.");
});

test("an edit that CPython cannot parse fails its step and is not applied", async () => {
  const perfect = perfectModel("six-step");
  const { options, requests } = await serve((request, index) =>
    index === 0
      ? "```python\ndef uniq_preserving_order(items, items):\n    return 'MANGLED'\n```"
      : perfect(request),
  );
  const { results } = await runQuietly({ ...options, strategy: ["naive"] });
  expect(results.variants[0].steps.map(({ passed }) => passed)).toEqual([
    false,
    true,
    true,
    true,
    true,
    true,
  ]);
  expect(results.variants[0].steps[0].reason).toMatch(/does not parse/);
  expect(requests[1].messages.at(-1)?.content).not.toContain("MANGLED");
});

test.each(["groq", "gemini", "ollama", "openai-compatible"])(
  "the input tokens reported for %s equal an independent count of what its server received",
  async (provider) => {
    const { url, requests } = await serve(perfectModel("six-step"));
    const env = { GROQ_API_KEY: "gsk_test_key", GEMINI_API_KEY: "gemini_test_key" };
    const { results } = await runQuietly({ provider, baseUrl: url }, { env });

    const peer = getEncoding("o200k_base");
    const framed = ({ role, content }) => 3 + peer.encode(role).length + peer.encode(content).length;
    const counts = requests.map(({ messages }) =>
      messages.reduce((sum, message) => sum + framed(message), 3),
    );
    const total = (some: number[]) => some.reduce((a, b) => a + b);
    expect(results.variants.map(({ inputTokens }) => inputTokens)).toEqual([
      total(counts.slice(0, 6)),
      total(counts.slice(6)),
    ]);
    expect(results.variants[0].cacheEligibleTokens).toBe(total(counts.slice(0, 5)));
    expect(results.variants.every(({ passed }) => passed)).toBe(true);
  },
);
