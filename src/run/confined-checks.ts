import { isAbsolute } from "node:path";
import { namedIn } from "../agents/program/file-fields.ts";
import { openScratch, type Scratch } from "../agents/program/scratch.ts";
import { type Repo, withFiles } from "../repo/snapshot.ts";
import { createGrader, editOf, type Grader, type RunCheck, withCheckRunner } from "../scenarios/grader.ts";
import { type CodeCheck, type Scenario, type Step, startOf } from "../scenarios/scenario.ts";
import { withTestPaths } from "../scenarios/test-command.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { hasBubblewrap } from "../workspace/commands/confine/bubblewrap.ts";
import { holds } from "../workspace/commands/confine/paths.ts";
import { answerPaths } from "./programs.ts";
import type { Setup } from "./setup.ts";

// Commands run a model's code, and their output goes into prompts and the journal, so they are confined as programs
// are. Some suites need more, and must not fail an arm for that. Only the scenario's own code decides which do.

/** From the tightest. */
const LEVELS = ["closed", "network", "unconfined"] as const;
type Level = (typeof LEVELS)[number];

const WARNINGS = {
  network: "need the network, so a model's code runs with it open",
  unconfined: "do not work confined, so a model's code runs with your rights",
};

async function withReferences(scenario: Scenario, steps: readonly Step[]): Promise<Repo> {
  let { repo } = scenario;
  for (const step of steps) {
    repo = startOf(scenario, step, repo);
    const { check, reference } = step.key;
    if (check.kind === "equals" || reference === undefined) continue;
    const edit = await editOf(scenario, step, reference, repo);
    if (edit.ok) repo = withFiles(repo, edit.changed);
  }
  return repo;
}

/** The check that stands for this one, with no word of a model's in it, and the steps whose references it runs on. */
function controlOf(
  { steps, testCommand = [], repo }: Scenario,
  check: CodeCheck,
): [CodeCheck, readonly Step[]] {
  const isTestTool = check.kind === "command" && check.hidesAnswers;
  const at = steps.findIndex(({ key, commit }) =>
    isTestTool ? commit !== undefined && commit === check.base?.commit : key.check === check,
  );
  const own = steps[at]?.key.check;
  if (own?.kind === "command") return [own, steps.slice(0, at + 1)];
  return [isTestTool ? { ...check, command: withTestPaths(testCommand, [], [], repo) } : check, steps];
}

/** Leaves out what differs from run to run: times, addresses and order. */
const gistOf = ({ reason, output }: CheckResult): string =>
  [...new Set(`${reason} ${output}`.split(/\s+/).filter((word) => !/[\d/]/.test(word)))].sort().join(" ");

const hasTimedOut = ({ reason }: CheckResult): boolean => reason?.includes("timed out") ?? false;

function pathsNamedBy({ steps, smoke, testCommand = [], root }: Scenario): string[] {
  const checks = [...steps.map(({ key }) => key.check), smoke];
  const words = [
    ...testCommand,
    ...checks.flatMap((check) => (check?.kind === "command" ? check.command : [])),
  ];
  // A path into the repo is moved to its copy.
  return namedIn(words, root).filter((word) => isAbsolute(word) && !holds(root, word));
}

/** `open` with its commands confined, each as tightly as lets the scenario's own references pass. */
export function withConfinedCommands(
  open: Grader,
  setup: Setup,
  hiddenEnv: readonly string[],
  warn: (text: string) => void,
): Grader {
  const { scenario, plan } = setup;
  const warned = new Set<string>();
  const warnOnce = (text: string): void => {
    if (!warned.has(text)) warn(text);
    warned.add(text);
  };
  const confined = new Map<Level, { grader: Grader; scratch: Scratch }>();

  /** The checks of one level share a home folder, so that build caches are filled once. */
  function runAt(level: Level): RunCheck {
    if (level === "unconfined") return open.runCheck;
    if (!confined.has(level)) {
      const reach = {
        named: pathsNamedBy(scenario),
        repo: scenario.root,
        hidden: answerPaths(setup),
        allowNetwork: level === "network",
      };
      const scratch = openScratch(reach);
      confined.set(level, {
        scratch,
        grader: createGrader(scenario, hiddenEnv, { reach, home: scratch.home }),
      });
    }
    return (confined.get(level) as { grader: Grader }).grader.runCheck;
  }

  const [tightest = "closed", ...looser] = LEVELS.slice(plan.allowNetwork ? 1 : 0);

  async function levelFor(check: CodeCheck, steps: readonly Step[]): Promise<Level> {
    const repo = await withReferences(scenario, steps);
    let unconfined: CheckResult | undefined;
    for (const level of [tightest, ...looser.slice(0, -1)]) {
      const result = await runAt(level)(check, repo);
      if (result.passed) return level;
      unconfined ??= await open.runCheck(check, repo);
      if (!unconfined.passed && gistOf(result) === gistOf(unconfined)) return level;
    }
    return "unconfined";
  }

  const levels = new Map<string, Promise<Level>>();
  const runCheck: RunCheck = async (check, repo) => {
    if (check.kind !== "command") return open.runCheck(check, repo);
    if (!hasBubblewrap()) {
      warnOnce(
        "Warning: bubblewrap is missing or does not work here, so commands run a model's code with your rights.",
      );
      return open.runCheck(check, repo);
    }
    const control = controlOf(scenario, check);
    const key = JSON.stringify([control[0], control[1].length]);
    if (!levels.has(key)) {
      const first = await runAt(tightest)(check, repo);
      if (first.passed) return first;
      if (!levels.has(key)) levels.set(key, levelFor(...control));
      // Time may have gone into filling the caches.
      if ((await levels.get(key)) === tightest && !hasTimedOut(first)) return first;
    }
    const level = await (levels.get(key) as Promise<Level>);
    if (level !== tightest && level !== "closed")
      warnOnce(`Warning: some of the scenario's commands ${WARNINGS[level]}.`);
    return runAt(level)(check, repo);
  };

  return {
    ...withCheckRunner(open, runCheck),
    async close() {
      for (const { scratch } of confined.values()) scratch.remove();
      await Promise.all(
        [open, ...[...confined.values()].map(({ grader }) => grader)].map((each) => each.close()),
      );
    },
  };
}
