import { expect, test } from "vitest";
import { edit, write } from "../../../src/agents/tools/change.ts";
import { decodeText, encodeText } from "../../../src/core/text.ts";
import { repoOf } from "../../../src/repo/snapshot.ts";
import type { Workspace } from "../../../src/workspace/workspace.ts";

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
