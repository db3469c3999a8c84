import { expect, test } from "vitest";
import { withoutFolders } from "../../src/report/without-folders.ts";

test("a typed path keeps its last part, in a recipe too, and two of one name stay apart", () => {
  const typed = ["agent=/home/big deal/a.yaml,add-on=C:\\plans\\x.yaml", "agent=tools,add-on=./old/x.yaml"];
  expect(withoutFolders([...typed, `--strategy '${typed[0]}'`], typed)).toEqual([
    "agent=a.yaml,add-on=2-x.yaml",
    "agent=tools,add-on=3-x.yaml",
    "--strategy 'agent=a.yaml,add-on=2-x.yaml'",
  ]);
});

test("any other word with a slash is shortened too, unless it is known to be public", () => {
  const note = "Served by /srv/deal/m.gguf as openai/gpt-oss-20b. Shard 1/2 edited src/deal/a.py.";
  expect(withoutFolders({ note }, [], ["openai/gpt-oss-20b"]).note).toBe(
    "Served by m.gguf as openai/gpt-oss-20b. Shard 1/2 edited a.py.",
  );
});
