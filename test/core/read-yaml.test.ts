import { expect, test } from "vitest";
import { parseScenario } from "../../src/scenarios/parse.ts";

const CLEAN =
  "name: a\nrepo: .\nsteps:\n  - id: one\n    task: |\n      Note:\u00a0this\n    check: { equals: 1 }\n";

test.each([
  ["name: a", "name:\u00a0a", "1:6"],
  ["repo: .", "repo\u00a0: .", "2:5"],
  ["  - id", "  -\u00a0id", "4:4"],
  ["id: one", "id:\u202fone", "4:8"],
  ["equals: 1", "equals:\u00a01", "7:21"],
])("a no-break space in %j is named where it stands", (clean, pasted, place) => {
  expect(() => parseScenario(CLEAN.replace(clean, pasted), "s.yaml")).toThrow(
    `s.yaml:${place}: there is a no-break space`,
  );
});

test("one inside a text is neither refused nor blamed", () => {
  expect(parseScenario(CLEAN, "s.yaml").content.steps[0].task).toBe("Note:\u00a0this\n");
  expect(() => parseScenario(`${CLEAN}other: 1\n`, "s.yaml")).toThrow(/^s.yaml:8: other is an unknown key/);
});
