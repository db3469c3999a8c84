import { expect, test } from "vitest";
import { createGrader } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { quizScenario } from "../support/workspace.ts";

test("a failed check names the code that was dropped as examples, which is never what the task names", async () => {
  const check = { python: "import alpha; assert 'c' in alpha.table" };
  const steps = [{ id: "register", task: "Add register() and default_size.", file: "alpha.py", check }];
  const scenario = loadScenario(quizScenario({ steps }));
  const code =
    'table = {}\n\ndef register(key):\n    table[key] = 1\n\ndefault_size = register("a")\nregister("c")';
  const grader = createGrader(scenario);
  const graded = await Promise.all(
    scenario.steps.map((step) => grader.grade(step, `\`\`\`python\n${code}\n\`\`\``, scenario.repo)),
  ).finally(() => grader.close());
  expect(graded).toMatchObject([
    { passed: false, reason: expect.stringContaining('(dropped as examples: register("c"))') },
  ]);
});

test.each([
  ["alpha.py", false],
  ["test_alpha.py", true],
])("where the reference edits %s, whether weakening the repo's test passes is %s", async (path, passed) => {
  const edit = (file, code) => `${file}\n\`\`\`python\n${code}\n\`\`\``;
  const check = { python: "import test_alpha; test_alpha.test_it()" };
  const steps = [{ id: "fix", task: "Make test_alpha.py pass.", check, reference: edit(path, "ALPHA = 12") }];
  const files = { "repo/test_alpha.py": "import alpha\n\ndef test_it():\n    assert alpha.ALPHA == 12\n" };
  const scenario = loadScenario(quizScenario({ steps }, files));
  const grader = createGrader(scenario);
  const weakened = edit("test_alpha.py", "def test_it():\n    assert alpha.ALPHA == 11");
  const graded = await grader.grade(scenario.steps[0], weakened, scenario.repo).finally(() => grader.close());
  expect(graded.passed).toBe(passed);
});
