import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { packagePath } from "../../core/package-path.ts";
import { hashText } from "../../core/text.ts";
import { safePath } from "../../repo/paths.ts";
import { BUILT_IN_PROGRAMS, isAgentFilePath, isProgram } from "../../strategies/agent-names.ts";
import { command, readable, readablePaths, readFields, word, words } from "./file-fields.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

const succeeds =
  (attempt: (text: string) => unknown) =>
  (text: string): boolean => {
    try {
      attempt(text);
      return true;
    } catch {
      return false;
    }
  };
const pattern = z.string().refine(
  succeeds((text) => new RegExp(text)),
  "must be a regular expression",
);

const ownTool = z.strictObject({ tool: z.string(), arguments: z.record(z.string(), z.json()) });
/** One tool, or several, of which the first that a request offers is used. */
const ownTools = z.preprocess((given) => [given].flat(), z.array(ownTool)).optional();

export type OwnTool = z.output<typeof ownTool>;

const PLACEHOLDERS = ["url", "key", "home", "folder", "session", "model", "task", "searchPath"] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

const TOOL_PLACEHOLDERS = {
  read: ["path", "from", "to", "lines"],
  search: ["pattern"],
  edit: ["path", "old", "new"],
  write: ["path", "text"],
  patch: ["patch"],
  shell: ["command"],
} as const;

const variables = z.record(z.string().regex(/^\S+$/), word).default({});
const homeFiles = z
  .record(z.string(), word)
  .refine(
    (files) => Object.keys(files).every(succeeds(safePath)),
    "each path must be relative to the home folder, and inside it",
  )
  .default({});

const fileSchema = z.strictObject({
  name: word.optional(),
  extends: z.enum(BUILT_IN_PROGRAMS).optional(),
  start: command.optional(),
  resume: command.optional(),
  args: words.default([]),
  env: variables,
  files: homeFiles,
  readable,
  /** Laid over the rest where the run is priced as Claude, which caches only what a request marks. */
  forClaude: z
    .strictObject({ start: command.optional(), resume: command.optional(), env: variables, files: homeFiles })
    .optional(),
  /** Of a built-in file: what `+NAME` or `+NAME:VALUE` after its name adds, with the value in place of `{value}`. */
  options: z.record(z.string(), z.strictObject({ args: words.default([]), env: variables })).optional(),
  /** `finish` is the command that ends a job, for a program that does not stop at a reply with no call. */
  shell: z.strictObject({ tool: z.string(), argument: z.string(), finish: z.string().optional() }).optional(),
  /** The program's own tools, for the offline model. */
  tools: z
    .strictObject({
      read: ownTools,
      search: ownTools,
      edit: ownTools,
      write: ownTools,
      patch: ownTools,
      shell: ownTools,
    })
    .optional(),
  timeout: z
    .union([z.number(), z.string()], { error: "must be a number of seconds" })
    .pipe(z.coerce.number<string | number>({ error: "must be a number of seconds" }).positive().max(86_400))
    .optional(),
  /** `{model}` is the first priced model of this provider, if there is one. */
  maker: z.string().optional(),
  /** The program chooses a model when the words that hold `{model}` are left out. */
  hasDefaultModel: z.boolean().optional(),
  /** Its group finds a model's name in the `args`, `env` and `files` of a file that extends this one. */
  modelPattern: pattern.optional(),
  /** The arguments that make the program load the repo's own settings, for `overhead`. */
  trustArgs: words.optional(),
  /** The repo's files from which it takes MCP servers, for `overhead`. */
  mcpFiles: words.optional(),
  version: command.optional(),
  /** Its group finds the conversation's id in the output, for a program that chooses its own. */
  sessionPattern: pattern.optional(),
  /** Its group finds the cause in the output, for a program that exits with 0 after a failure. */
  errorPattern: pattern.optional(),
});

type Fields = z.output<typeof fileSchema>;

/** How to run someone else's program as an agent. */
export interface AgentFile extends Omit<Fields, "extends" | "args" | "forClaude" | "options"> {
  readonly name: string;
  readonly start: string[];
  readonly timeout: number;
  /** Where the file lies, for `{folder}`. */
  readonly folder: string;
  /** Equal only if the program is started in the same way. */
  readonly hash: string;
  /** The model that the file itself sets. */
  readonly namedModel: string | undefined;
  readonly warnings: readonly string[];
}

const builtInPath = (name: string): string => packagePath(`agents/${name}.yaml`);

/** `args` go where a command has "{args}", or else at its end. */
const withArgs = (line: readonly string[], args: readonly string[]): string[] =>
  line.includes("{args}") ? line.flatMap((each) => (each === "{args}" ? args : each)) : [...line, ...args];

export const fillPlaceholders = (text: string, values: Readonly<Record<Placeholder, string>>): string =>
  text.replace(/\{(\w+)\}/g, (all, name) =>
    PLACEHOLDERS.includes(name) ? values[name as Placeholder] : all,
  );

/** Braces also occur in settings and scripts, so a word that is no placeholder is passed on, with a warning. */
function unknownPlaceholders(path: string, { start, resume, args, env, files, tools }: Fields): string[] {
  const check = (part: unknown, known: readonly string[]): string[] =>
    [...new Set(JSON.stringify(part ?? "").match(/(?<!\$)\{ ?[A-Za-z][\w-]* ?\}/g))]
      .filter((found) => !known.includes(found.slice(1, -1)))
      .map(
        (found) =>
          `Warning: ${found} in the agent file ${path} is no placeholder, and is not filled in. ` +
          `There it may be ${known.map((name) => `{${name}}`).join(", ")}.`,
      );
  return [
    ...check([start, resume, args, env, files], [...PLACEHOLDERS, "args"]),
    ...Object.entries(TOOL_PLACEHOLDERS).flatMap(([job, known]) =>
      check(tools?.[job as keyof typeof TOOL_PLACEHOLDERS], known),
    ),
  ];
}

function modelSetBy({ args, env, files }: Fields, modelPattern: string | undefined): string | undefined {
  const added = [
    args.join(" "),
    ...Object.entries(env).map((pair) => pair.join("=")),
    ...Object.values(files),
  ];
  return modelPattern && new RegExp(modelPattern, "m").exec(added.join("\n"))?.[1];
}

/** The file without the words that tell the program its model: each that holds `{model}`, with its flag. */
export function withModelUntold(file: AgentFile): AgentFile {
  const isFlagOf = (each: string, next = ""): boolean =>
    /^-[^=]+$/.test(each) && !next.startsWith("-") && next.includes("{model}");
  const untold = (line: readonly string[]): string[] =>
    line.filter((each, at) => !each.includes("{model}") && !isFlagOf(each, line[at + 1]));
  return { ...file, start: untold(file.start), resume: file.resume && untold(file.resume) };
}

export const isClaude = (model: string | undefined): boolean => /claude/i.test(model ?? "");

function fieldsIn(path: string, isForClaude: boolean): Fields {
  const { forClaude, ...fields } = readFields(path, "agent file", fileSchema);
  if (!isForClaude || !forClaude) return fields;
  const [env, files] = [
    { ...fields.env, ...forClaude.env },
    { ...fields.files, ...forClaude.files },
  ];
  return { ...fields, ...forClaude, env, files };
}

/** The fields with the options that were typed after the program's name. */
function withOptions(fields: Fields, typed: readonly string[]): Fields {
  const offered = Object.entries(fields.options ?? {}).map(([name, adds]) => ({
    name,
    adds,
    takesValue: JSON.stringify(adds).includes("{value}"),
  }));
  const [args, env] = [[...fields.args], { ...fields.env }];
  for (const text of typed) {
    const [, name, value] = /^([\w-]+)(?::(\w[\w.-]*))?$/.exec(text) ?? [];
    const option = offered.find((each) => each.name === name && each.takesValue === (value !== undefined));
    if (!option) {
      const known = offered.map((each) => `+${each.name}${each.takesValue ? ":VALUE" : ""}`).join(", ");
      throw new InputError(
        `The agent ${fields.name} has no option +${text}. ${known ? `Choose from ${known}, or write` : "Write"} an agent file that extends it.`,
      );
    }
    const filled = (given: string): string => given.replaceAll("{value}", value ?? "");
    args.push(...option.adds.args.map(filled));
    for (const [variable, given] of Object.entries(option.adds.env)) env[variable] = filled(given);
  }
  return { ...fields, args, env };
}

/** A built-in program by its name, or a file relative to `folder`. */
export function loadAgentFile(
  source: string,
  folder = ".",
  { trustsRepo = false, forClaude = false } = {},
): AgentFile {
  const [builtIn, ...typed] = isProgram(source) && !isAgentFilePath(source) ? source.split("+") : [];
  const path = builtIn ? builtInPath(builtIn) : resolve(folder, source);
  const own = withOptions(fieldsIn(path, forClaude), typed);
  const base = own.extends && fieldsIn(builtInPath(own.extends), forClaude);
  const { extends: _, options: __, args: ownArgs, start, resume, ...all } = { ...base, ...own };
  const { tools, hasDefaultModel, modelPattern, trustArgs = [], mcpFiles, ...merged } = all;
  const args = trustsRepo ? [...trustArgs.filter((each) => !ownArgs.includes(each)), ...ownArgs] : ownArgs;
  if (!start || (own.start && base)) {
    throw new InputError(
      `Bad agent file ${path}: give either start, a command, or extends, one of ${BUILT_IN_PROGRAMS.join(", ")}.`,
    );
  }
  const settings = {
    ...merged,
    name: merged.name ?? (start[0] as string),
    start: withArgs(start, args),
    resume: resume && withArgs(resume, args),
    env: { ...base?.env, ...own.env },
    files: { ...base?.files, ...own.files },
    timeout: merged.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  };
  if (!JSON.stringify([settings.start, settings.env, settings.files]).includes("{task}"))
    throw new InputError(
      `Bad agent file ${path}: the program is never given the task. Add "{task}" to start.`,
    );
  return {
    ...settings,
    tools: tools && { ...base?.tools, ...tools },
    hasDefaultModel,
    mcpFiles,
    readable: readablePaths(own.readable, path, "agent file"),
    folder: dirname(path),
    hash: hashText(JSON.stringify(settings)),
    namedModel: base && modelSetBy(own, modelPattern),
    warnings: unknownPlaceholders(path, own),
  };
}
