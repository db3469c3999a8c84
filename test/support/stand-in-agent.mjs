// A small agent program with one shell tool, on the official SDKs.
// Usage: stand-in-agent.mjs PROTOCOL TASK. STREAM, CACHE, MISHAP, CUT, TOOLS and MODEL in the environment change how it behaves.
import { execSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const [protocol, task] = process.argv.slice(2);
const { URL: url, KEY: apiKey, STREAM, CACHE, MISHAP, SAVED, CUT, TOOLS, MODEL: model = "any" } = process.env;
const parameters = { type: "object", properties: { command: { type: "string" } } };
const system = "You are a stand-in. ".repeat(50);
const history = SAVED && existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, "utf8")) : [];

const CUTS = {
  head: (text) => text.slice(0, 200),
  tail: (text) => text.slice(-200),
  middle: (text) => text.slice(Math.max(0, text.length / 2 - 100)).slice(0, 200),
  json: (text) => JSON.stringify({ output: text }).replace(/^(.{100}).+(.{100})$/, "$1…$2"),
  refuse: (text) => (text.length > 200 ? "Too long." : text),
};
const shell = ({ command }) =>
  (CUTS[CUT] ?? String)(execSync(`(${command}) 2>&1; true`, { encoding: "utf8" }));

/** Over chat, TOOLS adds these. */
const OWN = {
  view: ({ file, start = 1, count = 1e9 }) =>
    readFileSync(file, "utf8")
      .split("\n")
      .map((line, at) => `${at + 1} | ${line}`)
      .splice(start - 1, count)
      .join("\n"),
  swap({ file, pair: [old, text] }) {
    if (MISHAP === "refuse") return "Read the file first.";
    writeFileSync(file, readFileSync(file, "utf8").replace(old, text));
    return "Swapped.";
  },
};
const openAi = async () => new (await import("openai")).default({ apiKey, baseURL: `${url}/v1` });

/** Each sends the history, adds the reply and its results, and gives how many calls it had. */
const ROUNDS = {
  async messages() {
    const { messages } = new (await import("@anthropic-ai/sdk")).default({ apiKey, baseURL: url });
    const cache_control = CACHE ? { type: "ephemeral", ttl: CACHE } : undefined;
    const request = {
      model,
      max_tokens: 100,
      system: [{ type: "text", text: system, cache_control }],
      messages: history,
      tools: [{ name: "sh", input_schema: parameters }],
    };
    const { content } = await (STREAM ? messages.stream(request).finalMessage() : messages.create(request));
    const results = content
      .filter(({ type }) => type === "tool_use")
      .map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: shell(input) }));
    history.push(
      { role: "assistant", content },
      ...(results.length > 0 ? [{ role: "user", content: results }] : []),
    );
    return results.length;
  },
  async responses() {
    const { responses } = await openAi();
    const request = {
      model,
      instructions: system,
      input: history,
      tools: [{ type: "function", name: "sh", parameters }],
    };
    const { output } = await (STREAM ? responses.stream(request).finalResponse() : responses.create(request));
    const results = output
      .filter(({ type }) => type === "function_call")
      .map((call) => ({
        type: "function_call_output",
        call_id: call.call_id,
        output: shell(JSON.parse(call.arguments)),
      }));
    history.push(...output, ...results);
    return results.length;
  },
  async chat() {
    const { completions } = (await openAi()).chat;
    const request = {
      model,
      messages: [{ role: "system", content: system }, ...history],
      tools: ["sh", ...(TOOLS?.split(",") ?? [])].map((name) => ({
        type: "function",
        function: { name, parameters },
      })),
    };
    const [{ message }] = (
      await (STREAM ? completions.stream(request).finalChatCompletion() : completions.create(request))
    ).choices;
    const results = (message.tool_calls ?? []).map((call) => ({
      role: "tool",
      tool_call_id: call.id,
      content: (OWN[call.function.name] ?? shell)(JSON.parse(call.function.arguments)),
    }));
    history.push(message, ...results);
    return results.length;
  },
};

history.push({ role: "user", content: task });
while ((await ROUNDS[protocol]()) > 0 || MISHAP === "loop") {
  if (MISHAP === "crash") throw new Error("the stand-in fell over");
  if (MISHAP === "hang") {
    spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)", process.env.MARK], { detached: true });
    await new Promise(() => {});
  }
}
if (SAVED) writeFileSync(SAVED, JSON.stringify(history));
