import { readFileSync } from "node:fs";
import { join } from "node:path";
import { perfectModel } from "../../support/perfect-model.ts";
import { QUIZ, quizScenario, runWithReports, serve } from "../../support/workspace.ts";

export const HOSTILE = `</p></script><script>alert("x")</script><img src=x onerror=alert(1)><!-- &amp; '`;

export const pageIn = (folder: string): string => join(folder, "report.html");
export const readPage = (folder: string): string => readFileSync(pageIn(folder), "utf8");

/** Ten trials in which every name and text is hostile, and the last step fails in every second trial. */
export async function hostileRun() {
  const steps = QUIZ.steps.map((step, index) => (index === 0 ? { ...step, id: "<b>x</b>" } : step));
  const scenario = quizScenario({ name: "<i>quiz</i>", steps }, { "repo/evil.py": `# ${HOSTILE}\n` });
  const perfect = perfectModel(scenario);
  const model = '<svg onload="alert(2)">';
  const { options } = await serve(
    (request) => {
      const reply = perfect(request);
      return reply.includes("44") && Number(request.body.seed) % 2 === 0 ? `${HOSTILE}\nANSWER: 0` : reply;
    },
    [model],
  );
  return runWithReports({
    ...options,
    model,
    scenario,
    trials: 10,
    strategy: ["naive", "history=none,layout=stable"],
  });
}
