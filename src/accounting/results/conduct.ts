import { parsePatch } from "diff";
import ignore from "ignore";
import { z } from "zod";
import { replyOf } from "../../conversation/reply.ts";
import { parseJson } from "../../core/parse-json.ts";
import type { Rules } from "../../core/rules.ts";
import type { Call, Grade, Header } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";

/** How an agent went about one step. */
export interface Conduct {
  /** The names of the rules that it broke. */
  readonly broke: readonly (keyof Rules)[];
  /** The tools that it called again and again with the same arguments, changing nothing in between. */
  readonly loopedOn: readonly string[];
}

interface Action {
  readonly tool: string;
  readonly given: string;
  /** What it did, in order. One shell command can do both. */
  readonly effects: readonly ("edit" | "test")[];
  readonly editedPath?: string;
}

export const LOOP_FROM_CALLS = 3;

const EDIT_TOOL = /^(multi|notebook)?_?(edit|write)(_file)?$|^apply_patch$/i;
const SHELL_EDIT =
  /\bapply_patch\b|\bgit apply\b|^\s*(patch|tee|mv|rm)\s|\b(sed|perl)\b.* -\w*i|(?<![\d&=>-])>>? *(?!\/dev\/|\/tmp\/)[\w./"']/;
const SHELL_TEST =
  /^\s*(?:(?:\w+=\S*|env|timeout \S+|npx|(?:uv|poetry) run|bundle exec|\S*python[\d.]* -m)\s+)*(?:\S*\/)?(?:pytest|unittest|tox|vitest|jest|mocha|rspec|(?:go|cargo|npm|pnpm|yarn|make|mvn|gradlew?|dotnet)\b.* test|(?:node|tsx)\b.* --test)\b/;
/** How a built-in tool says that it did nothing. */
const REFUSAL = /^Error: .*$/;
const HERE_DOCUMENT = /(<<-? *['"]?(\w+)['"]?.*)\n[\s\S]*?\n\2$/gm;
const TOO_LARGE_TO_SHOW = /^(?![-+ ])(.+) changed too much to show\n/gm;

const words = z.union([
  z.string(),
  z.array(z.string()).transform((all) => (/^-\w*c$/.test(all[1] ?? "") ? all.slice(2) : all).join(" ")),
]);
const argumentsSchema = z
  .object({ path: z.string(), file_path: z.string(), command: words, cmd: words, input: z.string() })
  .partial();
const CALL_IN_SCRIPT = /\btools\.(apply_patch)\b|\bcmd"?: *("(?:[^"\\]|\\.)*")/g;

/** The shell commands in a script of Codex's code mode. */
const commandsIn = (script = ""): string =>
  [...script.matchAll(CALL_IN_SCRIPT)].map(([, patch, quoted = ""]) => patch ?? parseJson(quoted)).join("\n");

/** An outside agent does everything through a shell, so there its commands are read for what they most likely do. */
function shellEffects(script: string, testCommand: readonly string[] = []): Action["effects"] {
  const ownTests = testCommand.join(" ").split("{tests}")[0]?.trim();
  return script
    .replace(HERE_DOCUMENT, "$1")
    .split(/&&|[;|\n]/)
    .flatMap((part) => {
      if (SHELL_TEST.test(part) || (ownTests && part.trimStart().startsWith(ownTests))) return "test";
      return SHELL_EDIT.test(part) ? "edit" : [];
    });
}

function actionsOf(requests: readonly Call[], { toolResults }: Attempt, { scenario }: Header): Action[] {
  return requests.flatMap((request) =>
    (replyOf(request)?.calls ?? []).map(({ name: tool, arguments: given }, position): Action => {
      const isRefused = toolResults.some(
        (line) =>
          line.index === request.index &&
          line.position === position &&
          line.step === request.step &&
          line.arm === request.arm &&
          REFUSAL.test(line.result),
      );
      const { path, file_path, command, cmd, input } = argumentsSchema.safeParse(parseJson(given)).data ?? {};
      if (isRefused) return { tool, given, effects: [] };
      if (EDIT_TOOL.test(tool)) return { tool, given, effects: ["edit"], editedPath: path ?? file_path };
      return {
        tool,
        given,
        effects:
          tool === "test" ? ["test"] : shellEffects(command ?? cmd ?? commandsIn(input), scenario.test),
      };
    }),
  );
}

function pathsIn(diff: string): string[] {
  const tooLarge = [...diff.matchAll(TOO_LARGE_TO_SHOW)].map(([, path = ""]) => path);
  const patches = parsePatch(diff.replace(TOO_LARGE_TO_SHOW, ""));
  return [...tooLarge, ...patches.flatMap(({ oldFileName }) => oldFileName?.slice("a/".length) ?? [])];
}

function loopsIn(actions: readonly Action[]): string[] {
  const times = new Map<string, number>();
  const looping = actions.filter(({ tool, given, effects }) => {
    const key = `${tool} ${given}`;
    const count = (times.get(key) ?? 0) + 1;
    if (effects.includes("edit")) times.clear();
    times.set(key, count);
    return count >= LOOP_FROM_CALLS;
  });
  return [...new Set(looping.map(({ tool }) => tool))];
}

/** Judges a step from the journal alone, so that any rules can be put to any saved run. */
export function conductOf({ arm, step, diff }: Grade, attempt: Attempt, header: Header): Conduct {
  const {
    maxRequests = Number.POSITIVE_INFINITY,
    neverEdit = [],
    testAfterEdit,
  } = header.scenario.rules ?? {};
  const requests = attempt.calls.filter(
    (call) => call.step === step && call.arm === arm && call.purpose === "step",
  );
  const actions = actionsOf(requests, attempt, header);

  const editsForbidden = (): boolean => {
    const forbidden = ignore({ ignorecase: false }).add(
      neverEdit.map((pattern) => pattern.replace(/^\.\//, "/")),
    );
    // An edit that was later undone leaves no diff.
    const paths = [
      ...pathsIn(diff),
      ...actions.flatMap(({ editedPath }) => editedPath?.replace(/^(\.\/)+/, "") ?? []),
    ];
    return paths.some((path) => ignore.isPathValid(path) && forbidden.ignores(path));
  };
  const isBroken: Record<keyof Rules, boolean> = {
    maxRequests: requests.length > maxRequests,
    neverEdit: neverEdit.length > 0 && editsForbidden(),
    testAfterEdit:
      testAfterEdit === true && diff !== "" && actions.flatMap(({ effects }) => effects).at(-1) !== "test",
  };
  return {
    broke: (Object.keys(isBroken) as (keyof Rules)[]).filter((rule) => isBroken[rule]),
    loopedOn: loopsIn(actions),
  };
}
