import { describe, expect, it } from "vitest";
import { LIVE_PROVIDERS, setupInstructions } from "../../src/backends/connect.ts";
import { BackendError } from "../../src/backends/types.ts";
import { inTurn, KEY, MESSAGES, setUp } from "./setup.ts";

const NO_ROUTES = Object.fromEntries(
  ["/openai/v1/models", "/v1/models", "/v1beta/models", "/api/tags", "/api/version", "/api/show"].map(
    (path) => [path, { status: 404, body: "not found" }],
  ),
);

describe.each(LIVE_PROVIDERS)("%s", (provider) => {
  it("connects without a chat call, then delivers the messages unchanged and reports usage", async () => {
    const { server, open, notices } = await setUp(provider, { respond: () => "three word reply" });
    const backend = await open();
    expect(server.requests).toEqual([]);
    expect(await backend.ask()).toMatchObject({
      kind: "reply",
      text: "three word reply",
      finish: "stop",
      inputTokens: 12,
      outputTokens: 3,
      servedModel: backend.model,
    });
    expect(server.requests).toMatchObject([{ protocol: provider, model: backend.model }]);
    expect(server.requests[0]?.messages).toEqual(MESSAGES);
    expect(notices).toEqual([]);
  });

  it("sends the settings and the key in the provider's own fields", async () => {
    const { server, ask } = await setUp(provider);
    await ask();
    const sampling = { temperature: 0.2, seed: 7 };
    const openAi = { body: { max_tokens: 64, ...sampling }, headers: { authorization: `Bearer ${KEY}` } };
    const expected = {
      groq: openAi,
      "openai-compatible": openAi,
      gemini: {
        body: { generationConfig: { maxOutputTokens: 64, ...sampling } },
        headers: { "x-goog-api-key": KEY },
      },
      ollama: {
        body: { truncate: false, shift: false, options: { num_ctx: 16_384, num_predict: 64, ...sampling } },
      },
    };
    expect(server.requests[0]).toMatchObject(expected[provider]);
  });

  it.each([400, 401, 403, 404])("is lost at once on a %i", async (status) => {
    const { server, ask } = await setUp(provider, { respond: () => ({ status }) });
    const outcome = ask();
    await expect(outcome).rejects.toThrow(BackendError);
    await expect(outcome).rejects.toThrow(`HTTP ${status}: test error ${status}.`);
    expect(server.requests).toHaveLength(1);
  });

  it.each([{ status: 413 }, { overflow: true as const }])(
    "reports %o as an overflow and goes on",
    async (fault) => {
      const { server, open } = await setUp(provider, { respond: inTurn(fault, "next") });
      const { ask } = await open();
      expect(await ask()).toMatchObject({ kind: "overflow" });
      expect(server.requests).toHaveLength(1);
      expect(await ask()).toMatchObject({ text: "next" });
    },
  );

  it("waits as long as a 429 asks, and says so", async () => {
    const limited = { status: 429, headers: { "retry-after": "7" } };
    const { ask, waits, notices } = await setUp(provider, { respond: inTurn(limited, "later") });
    expect(await ask()).toMatchObject({ text: "later" });
    expect(waits).toEqual([7000]);
    expect(notices).toEqual([expect.stringMatching(/HTTP 429.*waiting 7 s/)]);
  });

  it.each([{ status: 429 }, { status: 500 }, { cut: true as const }, { status: 200, body: "<html>" }])(
    "gives up on a lasting %o after six attempts and 25 s of waits",
    async (fault) => {
      const { server, ask, waits } = await setUp(provider, { respond: () => fault });
      await expect(ask()).rejects.toThrow("gave up after 6 attempts");
      expect(waits).toEqual([1000, 2000, 4000, 8000, 10_000]);
      expect(server.requests).toHaveLength(6);
    },
  );

  it("recovers from a 500, a cut reply and an empty body", async () => {
    const respond = inTurn({ status: 500 }, { cut: true }, { status: 200, body: "" }, "whole");
    const { ask, notices } = await setUp(provider, { respond });
    expect(await ask()).toMatchObject({ text: "whole" });
    expect(notices).toHaveLength(3);
  });

  it("ends a hang at the timeout, retries it, and names the flag when it lasts", async () => {
    const { ask, waits } = await setUp(
      provider,
      { respond: () => ({ hang: true }) },
      { timeoutSeconds: 0.05 },
    );
    await expect(ask()).rejects.toThrow(/no reply in 0.05 s.*--request-timeout/);
    expect(waits).toHaveLength(2);
  });

  it("takes an empty or blocked reply as an answer", async () => {
    const { server, open } = await setUp(provider, { respond: inTurn("", { blocked: true }) });
    const { ask } = await open();
    expect(await ask()).toMatchObject({ kind: "reply", text: "", finish: "stop" });
    expect(await ask()).toMatchObject({ text: "", finish: provider === "ollama" ? "stop" : "blocked" });
    expect(server.requests).toHaveLength(2);
  });

  it("lists the models on offer when the model or the helper model is missing", async () => {
    const { open } = await setUp(provider, { models: ["a:1", "b:1"] });
    await expect(open({ model: "gone" })).rejects.toThrow(/gone.*--model.*a:1, b:1/);
    await expect(open({ model: "a:1", helperModel: "gone" })).rejects.toThrow(
      /gone.*--helper-model.*a:1, b:1/,
    );
  });

  it("never sets a window above the model's, and says when it lowers one", async () => {
    const { open, notices } = await setUp(provider, { contextLength: 4096 });
    expect((await open({ contextWindow: 2000 })).contextWindow).toBe(2000);
    expect(notices).toEqual([]);
    expect((await open({ contextWindow: 9000 })).contextWindow).toBe(4096);
    expect(notices).toEqual([expect.stringContaining("4096 tokens, not 9000")]);
    expect((await open()).contextWindow).toBe(provider === "ollama" ? 4096 : undefined);
  });

  it("lets the chat call decide where the server has no other route", async () => {
    const { ask } = await setUp(provider, { routes: NO_ROUTES });
    expect(await ask()).toMatchObject({ text: "fine" });
  });

  it("says that nothing is listening, without retrying or showing the URL's password", async () => {
    const { server, open, waits } = await setUp(provider);
    await server.close();
    const error = await open({ baseUrl: server.url.replace("//", "//me:hunter2@") }).catch((cause) => cause);
    expect(error).toBeInstanceOf(BackendError);
    expect(error.message).toContain(`nothing is listening at ${server.url}`);
    expect(error.message).not.toContain("hunter2");
    expect(waits).toEqual([]);
  });

  it("hides keys, passwords and organization ids that the server echoes", async () => {
    const echo = (status: number, headers: Record<string, unknown>) => ({
      status,
      body: `org_01hx9abc p@ssword ${headers.authorization} ${headers["x-goog-api-key"]}`,
    });
    const { server, open, notices } = await setUp(provider, {
      respond: ({ headers }, index) => echo([413, 429, 401][index] ?? 500, headers),
    });
    const { ask } = await open({ baseUrl: server.url.replace("//", "//me:p%40ssword@") });
    const shown = [
      JSON.stringify(await ask()),
      String(await ask().catch((error) => error.stack)),
      ...notices,
    ];
    expect(shown).toHaveLength(3);
    for (const text of shown) {
      expect(text).toContain("[hidden]");
      for (const secret of [KEY, "org_01", "ssword", btoa("me:p@ssword")]) expect(text).not.toContain(secret);
    }
  });

  it("does not follow a redirect", async () => {
    const other = await setUp(provider);
    const headers = { location: `${other.server.url}/v1/chat/completions` };
    const { ask } = await setUp(provider, { respond: () => ({ status: 307, headers }) });
    await expect(ask()).rejects.toThrow(/HTTP 307.*--base-url/);
    expect(other.server.requests).toEqual([]);
  });
});

describe("keys", () => {
  it.each([
    ["groq", "GROQ_API_KEY"],
    ["gemini", "GEMINI_API_KEY"],
  ] as const)("%s needs %s, as its instructions say", async (provider, variable) => {
    const { open } = await setUp(provider);
    await expect(open({ env: { [variable]: " ", SERVER_KEY: KEY } })).rejects.toThrow(
      `${variable} is not set`,
    );
    await expect(open({ env: { [variable]: "one\ntwo" } })).rejects.toThrow(`${variable} holds a line break`);
    expect(setupInstructions(provider)).toContain(variable);
  });

  it("finds a wrong key while connecting, also where Gemini calls it a 400", async () => {
    const body = { error: { message: "API key not valid.", details: [{ reason: "API_KEY_INVALID" }] } };
    const routes = { "/v1beta/models": { status: 400, body }, "/openai/v1/models": { status: 401 } };
    await expect((await setUp("gemini", { routes })).open()).rejects.toThrow(
      "Check the key in GEMINI_API_KEY",
    );
    await expect((await setUp("groq", { routes })).open()).rejects.toThrow("Check the key in GROQ_API_KEY");
  });

  it("sends an openai-compatible server no key unless one is named", async () => {
    const options = { apiKeyEnv: undefined, env: { OPENAI_API_KEY: KEY, GROQ_API_KEY: KEY } };
    const { server, ask } = await setUp("openai-compatible", {}, options);
    await ask();
    expect(JSON.stringify(server.requests)).not.toMatch(new RegExp(`authorization|${KEY}`));
  });

  it("does not repeat a key that was given in place of a variable's name", async () => {
    const { open } = await setUp("openai-compatible");
    const error = await open({ apiKeyEnv: KEY }).catch((cause) => cause);
    expect(error.message).toContain("not the key");
    expect(error.message).not.toContain(KEY);
  });

  it("hides a key in a reply, but leaves a reply alone that holds a placeholder key", async () => {
    const { open } = await setUp("openai-compatible", { respond: () => `test ${KEY}` });
    expect(await (await open()).ask()).toMatchObject({ text: "test [hidden]" });
    expect(await (await open({ env: { SERVER_KEY: "test" } })).ask()).toMatchObject({ text: `test ${KEY}` });
  });
});

it("takes an openai-compatible server's only model, and asks which of several", async () => {
  expect((await (await setUp("openai-compatible", { models: ["only"] })).open()).model).toBe("only");
  const { open } = await setUp("openai-compatible", { models: ["a", "b"] });
  await expect(open()).rejects.toThrow(/--model.*a, b/);
});
