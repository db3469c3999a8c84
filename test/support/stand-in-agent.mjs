// A small agent program with one shell tool, on the official SDKs.
// Usage: stand-in-agent.mjs PROTOCOL TASK. STREAM, CACHE and MISHAP in the environment change how it behaves.
import { execSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const [protocol, task] = process.argv.slice(2);
const { URL: url, KEY: apiKey, STREAM, CACHE, MISHAP, SAVED } = process.env;
const parameters = { type: "object", properties: { command: { type: "string" } } };
const system = "You are a stand-in. ".repeat(50);
const model = "any";
const history = SAVED && existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, "utf8")) : [];

const shell = ({ command }) => execSync(`(${command}) 2>&1; true`, { encoding: "utf8" });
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
      tools: [{ type: "function", function: { name: "sh", parameters } }],
    };
    const [{ message }] = (
      await (STREAM ? completions.stream(request).finalChatCompletion() : completions.create(request))
    ).choices;
    const results = (message.tool_calls ?? []).map((call) => ({
      role: "tool",
      tool_call_id: call.id,
      content: shell(JSON.parse(call.function.arguments)),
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
