import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/backends/connect.ts";
import type { Message } from "../../src/conversation/messages.ts";
import { MODEL, runScript, startOllama } from "./ollama-server.ts";

let ollama: Awaited<ReturnType<typeof startOllama>>;
beforeAll(async () => {
  ollama = await startOllama();
});
afterAll(() => ollama?.stop());

async function ask(messages: Message[]) {
  const backend = await connect("ollama", {
    baseUrl: ollama.url,
    model: MODEL,
    contextWindow: 1024,
    env: {},
    notify: () => {},
    progress: () => ({ update() {}, finish() {} }),
  });
  return backend.chat({ model: MODEL, messages, maxOutputTokens: 16, temperature: 0, seed: 1 });
}

const post = (path: string, body: object) =>
  fetch(ollama.url + path, { method: "POST", body: JSON.stringify({ model: MODEL, ...body }) });

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "token-bench-live-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function benchmark(folder: string, ...flags: string[]) {
  const fixed = ["--provider", "ollama", "--model", MODEL, "--max-output-tokens", "48", "--json"];
  return JSON.parse(
    await runScript(ollama.url, ["benchmark.ts", ...fixed, "--results-dir", folder, ...flags]),
  );
}

describe("the backend", () => {
  it("gets a sensible reply, with Ollama's own counts, from the imported model", async () => {
    expect(await ask([{ role: "user", content: "What is the capital of France?" }])).toMatchObject({
      text: expect.stringContaining("Paris"),
      inputTokens: expect.any(Number),
      outputTokens: expect.any(Number),
    });
    expect(await (await post("/api/show", {})).json()).toMatchObject({
      model_info: { "tokenizer.ggml.pre": "smollm" },
    });
  });

  it("reports an overflow for a conversation that Ollama would otherwise cut silently", async () => {
    const messages: Message[] = [
      { role: "user", content: "word ".repeat(2000) },
      { role: "assistant", content: "Noted." },
      { role: "user", content: "Say hello." },
    ];
    const unguarded = await post("/api/chat", {
      messages,
      stream: false,
      options: { num_ctx: 1024, num_predict: 1 },
    });
    expect(await unguarded.json()).toMatchObject({
      prompt_eval_count: expect.toSatisfy((count) => count < 100),
    });
    expect(await ask(messages)).toMatchObject({
      kind: "overflow",
      detail: expect.stringContaining("HTTP 400"),
    });
  });
});

describe("the command", () => {
  it("runs the six steps in both arms", async () => {
    const { run, variants } = await benchmark(scratchFolder());
    expect(run).toMatchObject({ provider: "ollama", model: MODEL, measuresModel: true, complete: true });
    const measured = { stepsTotal: 6, outputTokens: expect.toSatisfy((count) => count > 0) };
    expect(variants).toMatchObject([
      { name: "naive", ...measured },
      { name: "optimized", ...measured },
    ]);
  });

  it("fails a step as an overflow when only Ollama can tell that it does not fit", async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, "repo"));
    // The local count takes three digits to a token and this model one, so the local check lets it through.
    writeFileSync(join(folder, "repo", "data.py"), `DIGITS = "${"123".repeat(500)}"\n`);
    const step = { id: "count", task: "How long is DIGITS?", check: { equals: 1500 } };
    const scenario = join(folder, "scenario.yaml");
    writeFileSync(scenario, JSON.stringify({ name: "digits", repo: "./repo", steps: [step] }));
    const results = join(folder, "results");
    const { run, variants } = await benchmark(results, "--scenario", scenario, "--context-window", "1024");
    expect(variants[0].steps).toMatchObject([{ passed: false, reason: expect.stringMatching(/overflow/i) }]);
    expect(readFileSync(join(results, "runs", run.id, "journal.jsonl"), "utf8")).toContain("HTTP 400");
  });
});
