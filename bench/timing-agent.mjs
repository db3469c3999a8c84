// An agent program whose conversation starts at about 100,000 tokens and grows by one tool round at a time.
const [bridge, model, key, requests] = process.argv.slice(2);

const messages = [{ role: "user", content: "Read the values." }];
function addRound() {
  const id = `call_${messages.length}`;
  const content = Array.from(
    { length: 60 },
    (_, at) => `value_${at} = compute(${messages.length}, ${at})\n`,
  ).join("");
  messages.push({ role: "assistant", tool_calls: [{ id, function: { name: "read", arguments: "{}" } }] });
  messages.push({ role: "tool", tool_call_id: id, content });
}

async function elapsedMs(url, body) {
  const start = performance.now();
  await (
    await fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body,
    })
  ).text();
  return performance.now() - start;
}

for (let round = 0; round < 150; round++) addRound();
const times = [[], []];
for (let request = 0; request < requests; request++) {
  addRound();
  const body = JSON.stringify({ messages, tools: [{ type: "function", function: { name: "read" } }] });
  times[0].push(await elapsedMs(bridge, body));
  times[1].push(await elapsedMs(model, body));
}
// A program's last words are kept only when it fails.
console.error("medians", ...times.map((each) => each.sort((a, b) => a - b)[each.length >> 1]));
process.exit(1);
