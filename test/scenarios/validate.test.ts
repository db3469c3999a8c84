import { expect, test } from "vitest";
import { createGrader } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { validateScenario } from "../../src/scenarios/validate.ts";
import { validated } from "../support/validate.ts";
import { quizScenario } from "../support/workspace.ts";

test("six-step is valid", async () => {
  const { steps, smoke, valid } = await validated("six-step");
  expect([steps.flatMap(({ problems }) => problems), smoke, valid]).toEqual([[], { problems: [] }, true]);
});

test("each way in which a step proves nothing is named", async () => {
  const edit = { task: "Set ALPHA.", file: "alpha.py", reference: "```python\nALPHA = 12\n```" };
  const steps = [
    { id: "vacuous", ...edit, check: { python: "import alpha" } },
    { id: "wrong", ...edit, check: { python: "import alpha; assert alpha.ALPHA == 13" } },
    { id: "stale", task: "ALPHA?", check: { equals: 12 }, needs: ["ALPHA = 11"], reference: "12" },
    { id: "unproved", task: "ALPHA?", check: { equals: 12 } },
  ];
  const validation = await validated(quizScenario({ steps, smoke: { python: "import ghost" } }));
  expect(validation.valid).toBe(false);
  expect([...validation.steps, validation.smoke].map((each) => each?.problems)).toEqual(
    [/passes before the edit/, /reference fails/, /needs "ALPHA = 11"/, /no reference/, /ghost/].map(
      (cause) => [expect.stringMatching(cause)],
    ),
  );
});

test("a check that only imports lets mutants through, and one that tests the behaviour does not", async () => {
  const stepFor = (id: string, python: string) => ({
    id,
    task: "Add it.",
    file: `${id}.py`,
    check: { python: `from ${id} import is_adult\n${python}` },
    reference: "```python\ndef is_adult(age):\n    # 21 in some places\n    return age >= 18\n```",
  });
  const scenario = loadScenario(
    quizScenario({
      steps: [stepFor("weak", ""), stepFor("strong", "assert is_adult(18) and not is_adult(17)")],
    }),
  );
  const grader = createGrader(scenario);
  const { valid, mutants = [] } = await validateScenario(scenario, grader, { mutate: true }).finally(() =>
    grader.close(),
  );
  expect([valid, mutants.length]).toEqual([true, 10]);
  expect(mutants.filter(({ killed }) => !killed).map(({ change }) => change.replace(/ in `.*/, ""))).toEqual(
    ["return became return None and", ">= became <", ">= became >", "18 became 19"].map(
      (what) => `weak.py:3: ${what}`,
    ),
  );
});

test("a step id with a control character is refused", () => {
  const steps = [{ id: "left\nright", task: "?", check: { equals: 1 } }];
  expect(() => loadScenario(quizScenario({ steps }))).toThrow(/steps\[0\].id must be one line/);
});
