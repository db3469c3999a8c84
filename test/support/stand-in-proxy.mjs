// A proxy for tests: node stand-in-proxy.mjs PORT UPSTREAM MODE
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [port, upstream, mode] = process.argv.slice(2);
let requests = 0;

const resultsIn = ({ messages = [], input = [] }) =>
  [...input, ...messages, ...messages.flatMap(({ content }) => content)].filter(
    (each) => each?.tool_use_id || each?.tool_call_id || each?.type === "function_call_output",
  );
const cut = (result, length) => {
  const field = "output" in result ? "output" : "content";
  result[field] = result[field].slice(0, length);
};

const MODES = {
  same() {},
  counter(body) {
    const note = `Request ${requests}. `;
    if (body.system) body.system[0].text = note + body.system[0].text;
    else if (body.input) body.instructions = note + body.instructions;
    else body.messages[0].content = note + body.messages[0].content;
  },
  cut: (body) => resultsIn(body).map((result) => cut(result, 4)),
  "cut-system": (body) => Object.assign(body.system[0], { text: "Be brief." }),
  tool(body) {
    const tool = { name: "fetch_more", description: " red".repeat(1000) };
    body.tools.push(body.system ? tool : { type: "function", function: tool });
  },
  unmark: (body) =>
    JSON.parse(JSON.stringify(body), (key, value) => (key === "cache_control" ? undefined : value)),
  unstream: (body) => Object.assign(body, { stream: false }),
  "drop-all": (body) => Object.assign(body, { messages: [{ role: "user", content: "hi" }] }),
  "drop-task": (body) =>
    Object.assign(body, { messages: body.messages.slice(-2).filter(({ role }) => role !== "system") }),
  "drop-results": (body) => Object.assign(body, { messages: body.messages.slice(0, 2) }),
  crash: () => requests > 2 && process.exit(7),
  hang: () => new Promise(() => {}),
};

createServer(async (request, response) => {
  requests++;
  const given = JSON.parse(await text(request));
  if (process.env.LOG)
    appendFileSync(process.env.LOG, `${JSON.stringify({ url: request.url, body: given })}\n`);
  if (mode === "silent") return response.end('{"id":"own"}');
  const made = await MODES[mode]?.(given);
  const { "content-length": _, connection, host, ...headers } = request.headers;
  const body = JSON.stringify(mode === "unmark" ? made : given);
  const send = () => fetch(upstream + request.url, { method: "POST", headers, body });
  if (mode === "twice") await (await send()).text();
  const answer = await send();
  const answered = await answer.text();
  if (process.env.LOG) appendFileSync(`${process.env.LOG}.answers`, `${answered}\n`);
  response
    .writeHead(answer.status, { "content-type": answer.headers.get("content-type") })
    .end(mode === "mute" ? "" : answered);
}).listen(Number(port), "127.0.0.1");
