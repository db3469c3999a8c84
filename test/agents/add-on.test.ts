import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { requireSentOn } from "../../src/agents/add-on/sent-on.ts";
import { writeVocabularies } from "../../src/agents/add-on/vocabularies.ts";
import { folderWith } from "../support/workspace.ts";

const round = (id: string, content: string) => [
  { role: "assistant", content: "", calls: [{ id, name: "sh", arguments: "{}" }] },
  { role: "tool", callId: id, content },
];
const SYSTEM = { role: "system", content: "Fix the code that the user names." };
const TASK = { role: "user", content: "Fix the rounding of totals in the cart." };
const [OLD, NEW] = [round("a", "cart.py has totals"), round("b", "1 test failed")];
const judge = (messages) => () => requireSentOn({ messages: [SYSTEM, TASK, ...OLD, ...NEW] }, [{ messages }]);

test.each([
  ["cuts results", [SYSTEM, TASK, ...round("a", "…"), ...round("b", "…")]],
  ["drops old turns", [TASK, ...NEW]],
  ["sums up", [{ role: "system", content: "So far: cart totals have a rounding bug." }, ...NEW]],
  ["joins all in one message", [{ role: "user", content: `${TASK.content} 1 test failed` }]],
])("a proxy that %s keeps the conversation", (_, messages) => expect(judge(messages)).not.toThrow());

test.each([
  ["nothing", []],
  ["the system prompt", [SYSTEM]],
  ["no task", [SYSTEM, ...OLD, ...NEW]],
  ["no newest result", [SYSTEM, TASK, ...OLD]],
  ["an empty newest result", [SYSTEM, TASK, ...OLD, ...round("b", " ")]],
])("a proxy that sends on %s has dropped it", (_, messages) => expect(judge(messages)).toThrow("dropped"));

test("the vocabularies have the checksums that tiktoken asks for", () => {
  const folder = folderWith();
  writeVocabularies(folder);
  const sums = ["fb374d419588a4632f3f557e76b4b70aebbca790", "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"].map(
    (name) =>
      createHash("sha256")
        .update(readFileSync(join(folder, name)))
        .digest("hex"),
  );
  expect(sums).toEqual([
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
  ]);
});
