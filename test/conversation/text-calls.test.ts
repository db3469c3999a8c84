import fc from "fast-check";
import { expect, test } from "vitest";
import { callsInText } from "../../src/conversation/text-calls.ts";

const properties = { path: { type: "string" }, text: { type: "string" }, from: { type: "integer" } };
const TOOLS = ["read", "write"].map((name) => ({ name, description: "", parameters: { properties } }));
const read = (reply) => {
  const { content, calls } = callsInText(reply, TOOLS);
  return [content, ...calls.map((call) => [call.name, JSON.parse(call.arguments)])];
};

test.each([
  "<tool_call>\n<function=read>\n<parameter=path>\n7\n</parameter>\n<parameter=from>\n3\n</parameter>\n</function>\n</tool_call>",
  "<function=read><parameter=path>7</parameter><parameter=from>3</parameter></function>",
  "<function=read>\n<parameter=path>\n7\n<parameter=from>\n3\n</function>\n</tool_call>",
  '<function=read>{"path": "7", "from": 3}</function>',
  '<minimax:tool_call><invoke name="read"><parameter name="path">7</parameter><parameter name="from">3</parameter></invoke></minimax:tool_call>',
  "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>7</arg_value>\n<arg_key>from</arg_key><arg_value>3</arg_value>\n</tool_call>",
])("a call written as tags is a call, with the types of the tool's schema: %j", (call) => {
  const meant = ["read", { path: "7", from: 3 }];
  expect(read(`First a look.\n${call}\n${call}`)).toEqual(["First a look.", meant, meant]);
});

test("a value arrives as it was written, whatever it holds", () => {
  const piece = fc.constantFrom(
    "  a < b",
    "\n",
    "&amp;",
    "</parameter> x",
    '{"name": "read", "arguments": {}}',
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("");
      const reply = `<tool_call>\n<function=write>\n<parameter=text>\n${text}\n</parameter>\n</function>\n</tool_call>`;
      expect(read(reply)).toEqual(["", ["write", { text }]]);
    }),
    { seed: 1 },
  );
});

test("talk of such tags is no call, and a call that is cut off has no usable arguments", () => {
  const talk = "Write <function=read> to read, or <function=other></function>.";
  expect(read(talk)).toEqual([talk]);
  const [cut] = callsInText("<tool_call>\n<function=write>\n<parameter=text>\nhalf", TOOLS).calls;
  expect(() => JSON.parse(cut.arguments)).toThrow();
});

test.each([
  '<|channel|>analysis<|message|>Look.<|end|><|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path": "a"}<|call|>',
  '<|start|>assistant to=functions.read<|channel|>commentary json<|message|>{"path": "a"}',
  '<|channel|>analysis to=read code<|message|>{"path": "a"}<|call|>',
  'analysisLook.assistantcommentary to=functions.read json{"path": "a"}',
  '{"name": "functions.read<|channel|>commentary", "arguments": {"path": "a"}}',
])("a call in gpt-oss's markup is a call: %j", (reply) => {
  expect(read(reply)).toEqual(["", ["read", { path: "a" }]]);
});

test("a sentence about that markup is no call", () => {
  const reply = 'It writes to=functions.read json{"path": "a"} and stops.';
  expect(read(reply)).toEqual([reply]);
});
