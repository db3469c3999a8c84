import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, posix, resolve, win32 } from "node:path";
import { InputError } from "../core/errors.ts";
import { packagePath } from "../core/package-path.ts";
import { readTextFile } from "../core/read-text-file.ts";
import { hashText } from "../core/text.ts";
import { describeLeftOut, type LeftOut, loadMasked, secretPathsIn } from "../repo/load.ts";
import { describeSecrets, openSecrets, type Secrets } from "../repo/secrets.ts";
import type { Repo } from "../repo/snapshot.ts";
import { BUILT_IN_SCENARIOS } from "./built-in.ts";
import { isTestFile } from "./history/file-roles.ts";
import { withCommits } from "./history/steps.ts";
import { type ParsedScenario, parseScenario } from "./parse.ts";
import type { CodeCheck, Scenario, Step } from "./scenario.ts";
import type { ScenarioFile } from "./schema.ts";

export const PYTHON_TIMEOUT_SECONDS = 10;
export const COMMAND_TIMEOUT_SECONDS = 120;
const HOW_TO_LET_IN = "To let a file in, list it under notSecret in the scenario.";

function codeCheckOf({
  python,
  command,
  timeout,
  mustPass,
  ignoreExitCode,
}: NonNullable<ScenarioFile["smoke"]>): CodeCheck {
  return command
    ? {
        kind: "command",
        command,
        timeoutSeconds: timeout ?? COMMAND_TIMEOUT_SECONDS,
        ...(mustPass && { mustPass, ignoreExitCode }),
      }
    : { kind: "python", code: python ?? "", timeoutSeconds: timeout ?? PYTHON_TIMEOUT_SECONDS };
}

function pathInRepo(path: string, place: PropertyKey[], { errorAt }: ParsedScenario): string {
  const normal = posix.normalize(path.replaceAll("\\", "/"));
  if (win32.isAbsolute(normal) || normal.split("/")[0] === "..") {
    throw errorAt(place, `"${path}" is outside the repo. Give a path relative to the repo`);
  }
  return normal;
}

function stepsOf(parsed: ParsedScenario): Step[] {
  return parsed.content.steps.map(({ id, task, file, check, needs = [], reference }, index, steps) => {
    const first = steps.findIndex((step) => step.id === id);
    if (first < index) {
      throw parsed.errorAt(
        ["steps", index, "id"],
        `"${id}" is a duplicate of steps[${first}].id. Give each step its own id`,
      );
    }
    return {
      id,
      task: task.trim(),
      file: file && pathInRepo(file, ["steps", index, "file"], parsed),
      key: {
        check: check.equals === undefined ? codeCheckOf(check) : { kind: "equals", value: check.equals },
        needs,
        reference,
      },
    };
  });
}

function locate(source: string, folder: string): string {
  if (BUILT_IN_SCENARIOS.includes(source)) return packagePath(`scenarios/${source}/scenario.yaml`);
  const path = isAbsolute(source) ? source : join(folder, source);
  if (existsSync(path)) return path;
  throw new InputError(
    `The scenario ${path} does not exist. Give a YAML file, or one of: ${BUILT_IN_SCENARIOS.join(", ")}.`,
  );
}

/**
 * Loads a built-in scenario by name, or a file relative to `folder`. The scenario file and the results
 * folder hold the answers, so they are kept out of the repo even where they lie inside it. `savedRepoHash` is that of a
 * run to resume or replay: one that took the agents' own files from the old commits gets those again.
 */
export function loadScenario(
  source: string,
  where: { folder?: string; resultsDir?: string; savedRepoHash?: string } = {},
): Scenario {
  const path = locate(source, where.folder ?? ".");
  const parsed = parseScenario(readTextFile(path, "scenario file"), path);
  const { content, errorAt } = parsed;
  const written = { steps: stepsOf(parsed), smoke: content.smoke && codeCheckOf(content.smoke) };

  const root = resolve(dirname(path), content.repo.replaceAll("\\", "/"));
  if (!existsSync(root) || !statSync(root).isDirectory()) {
    const cause = existsSync(root) ? "is not a folder" : "does not exist";
    throw errorAt(
      ["repo"],
      `"${content.repo}" ${cause} (looked for ${root}). Give a folder, relative to this file`,
    );
  }
  const excluded = [resolve(path), ...(where.resultsDir ? [resolve(where.resultsDir)] : [])];
  const conventionsPath = content.conventions && pathInRepo(content.conventions, ["conventions"], parsed);
  const secrets = openSecrets(content.notSecret);
  const { asCommitted, current } = withCommits(written, root, parsed, secrets);
  // What is checked out holds every commit's fix, so it is read only if the first step starts from it.
  const first = asCommitted.steps[0]?.commit ?? "";
  const committed = asCommitted.commits.get(first)?.start;
  const { repo: start, leftOut } = committed
    ? { repo: committed, leftOut: [] }
    : loadMasked(root, excluded, secrets);
  const startHash = repoHashOf(start, conventionsPath);
  const today = where.savedRepoHash === startHash ? undefined : current;
  const { steps, smoke, commits } = today ?? asCommitted;
  const repo = commits.get(first)?.start ?? start;

  if (conventionsPath && !repo.has(conventionsPath)) {
    throw errorAt(
      ["conventions"],
      `"${conventionsPath}" is not among the repo's text files. Give a path relative to the repo`,
    );
  }

  const keptBack = [
    ...secretPathsIn(leftOut),
    ...[...commits.values()].flatMap((commit) => commit.secretPaths),
  ];
  const notes = [describeLeftOut(leftOut), describeSecrets(secrets, [...new Set(keptBack)], HOW_TO_LET_IN)];

  return {
    name: content.name,
    builtIn: BUILT_IN_SCENARIOS.includes(source),
    // Two runs that differ only in the agents' own files have the same steps, and can be compared.
    stepsHash: hashText(
      JSON.stringify([asCommitted.steps, asCommitted.smoke, ...(content.test ? [content.test] : [])]),
    ),
    repoHash: today ? hashText(startHash + today.agentFilesHash) : startHash,
    root,
    repo,
    secrets,
    commits,
    excluded,
    hiddenFromAgents: leftOut.filter(isHiddenFromAgents).map((file) => join(root, file.path)),
    leftOutNote: notes.filter(Boolean).join("\n") || undefined,
    conventionsPath,
    // A module is relative to the scenario file, like the repo.
    strategies: content.strategies?.map((text) =>
      /\.[cm]?[jt]s$/.test(text) && !isAbsolute(text) ? join(dirname(source), text) : text,
    ),
    testCommand: content.test,
    rules: content.rules,
    steps: steps.map((step) => maskedStep(step, secrets)),
    smoke,
  };
}

/** A key among the tests is their fixture, and a template such as `.env.example` holds none. */
const isHiddenFromAgents = ({ path, reason }: LeftOut): boolean =>
  reason === "scenario file" ||
  reason === "benchmark results" ||
  (reason === "secret" && !isTestFile(path) && !/\.(example|sample|template)$/i.test(path));

/** Its check stays as it is, since that runs on the real files. */
function maskedStep(step: Step, { hide, masked }: Secrets): Step {
  const { needs, reference } = step.key;
  return { ...step, task: hide(step.task), key: { ...step.key, ...masked({ needs, reference }) } };
}

function repoHashOf(repo: Repo, conventionsPath: string | undefined): string {
  const fileHashes = [...repo.values()].map((file) => [file.path, hashText(file.text)]);
  return hashText(JSON.stringify([conventionsPath, fileHashes]));
}
