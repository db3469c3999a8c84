import { join } from "node:path";
import { expect, test } from "vitest";
import { loadAgentFile, withModelUntold } from "../../../src/agents/program/agent-file.ts";
import { folderWith } from "../../support/workspace.ts";

const load = (text: string) => loadAgentFile(join(folderWith({ "agent.yaml": text }), "agent.yaml"));

test("a timeout in quotes is read, and one with a unit is refused", () => {
  expect(load('extends: pi\ntimeout: "45"').timeout).toBe(45);
  expect(() => load("extends: pi\ntimeout: 2m")).toThrow("timeout: must be a number of seconds");
});

test.each(["extends:\u00a0pi\nname: x", "name: x\nextends\u00a0: pi", "extends: pi\nenv: { A:\u00a0b }"])(
  "the no-break space in %j is named",
  (text) => expect(() => load(text)).toThrow("no-break space"),
);

test("a misspelt placeholder gets a warning, and other braces do not", () => {
  const { warnings } = load(`
extends: codex
env: { A: "{URL}", B: "$\{HOME} {home}", C: '{"a": {}}' }
tools: { read: { tool: view, arguments: { file: "{pth}" } } }`);
  expect(warnings.map((warning) => warning.split(" ")[1])).toEqual(["{URL}", "{pth}"]);
  for (const name of ["claude-code", "codex", "pi", "mini-swe-agent"])
    expect(loadAgentFile(name).warnings).toEqual([]);
});

test.each([
  ["claude-code", "args: [--model=opus]", "opus"],
  ["claude-code", "args: [--fallback-model, opus]\nenv: { ANTHROPIC_SMALL_FAST_MODEL: x }", undefined],
  ["codex", "args: [--config=model=o9]", "o9"],
  ["codex", "args: [-c, model_auto_compact_token_limit=5, -c, review_model=x]", undefined],
  ["codex", `files: { .codex/config.toml: 'model = "{model}"' }`, undefined],
  ["mini-swe-agent", "args: [-m, openai/o9]", "o9"],
])("in a file that extends %s, %j sets the model %s", (base, more, model) => {
  expect(load(`extends: ${base}\n${more}`).namedModel).toBe(model);
});

test.each([
  ["claude-code", 2],
  ["codex", 1],
])("%s can be started with no model named", (name, words) => {
  const file = loadAgentFile(name);
  const { start, resume } = withModelUntold(file);
  expect([...start, ...resume].filter((word) => /--model|\{model\}/.test(word))).toEqual([]);
  expect(start).toHaveLength(file.start.length - words);
});
