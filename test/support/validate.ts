import { createGrader } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { validateScenario } from "../../src/scenarios/validate.ts";

export async function validated(source: string) {
  const scenario = loadScenario(source);
  const grader = createGrader(scenario);
  return validateScenario(scenario, grader).finally(() => grader.close());
}
