import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, write } from "../../../src/agents/tools/change.ts";
import { decodeText, encodeText } from "../../../src/core/file-text.ts";
import { repoOf } from "../../../src/repo/snapshot.ts";
import type { Workspace } from "../../../src/workspace/workspace.ts";
import { folderWith, quizScenario, runQuietly, serve } from "../../support/workspace.ts";

test.each([
  ["edit", edit, (given: string) => ({ old: "old", new: given })],
  ["write", write, (given: string) => ({ text: `café\n${given}\nend\n` })],
])("%s keeps a file's other bytes, or says why it cannot", (_, tool, argumentsFor) => {
  const saved = decodeText(Buffer.from("caf\xe9\nold\r\nend\n", "latin1")) ?? expect.unreachable();
  const workspace = { repo: repoOf([{ path: "a.txt", ...saved }]) } as Workspace;
  expect(() => tool.run({ path: "a.txt", ...argumentsFor("首页") }, workspace)).toThrow(/encoding/);
  tool.run({ path: "a.txt", ...argumentsFor("€") }, workspace);
  const { text, format } = workspace.repo.get("a.txt") ?? expect.unreachable();
  expect(Buffer.from(encodeText(text, format)).toString("latin1")).toBe("caf\xe9\n\x80\r\nend\n");
});

test.each([
  ["tools", '{"name": "write", "arguments": {"path": "lib/out/new.py", "text": "X = 1"}}'],
  ["one-shot", "lib/out/new.py\n```python\nX = 1\n```"],
])("%s cannot write through a link to a folder outside, and later checks still run", async (agent, reply) => {
  const steps = ["first", "second"].map((id) => ({ id, task: id, check: { command: ["true"] } }));
  const [scenario, outside] = [quizScenario({ steps }, { "repo/lib/a.py": "" }), folderWith()];
  symlinkSync(outside, join(scenario, "../repo/lib/out"));
  const { options, requests } = await serve((_, index) =>
    index === 0 ? reply : "b.py\n```python\nY = 1\n```",
  );
  const { results } = await runQuietly({
    ...options,
    scenario,
    strategy: [`agent=${agent}`],
    allowCommands: true,
  });
  const [first, second] = results.variants[0].steps;
  expect(first.reason ?? JSON.stringify(requests[1].body)).toContain("lib/out is a link to another folder");
  expect([second.passed, readdirSync(outside)]).toEqual([true, []]);
});
