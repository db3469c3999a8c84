import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.ts";
import { packagePath } from "../../core/package-path.ts";
import { readTextFile } from "../../core/read-text-file.ts";
import { hashText, oneLine } from "../../core/text.ts";
import { safePath } from "../../repo/paths.ts";
import { BUILT_IN_PROGRAMS } from "../../strategies/agent-names.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

/** YAML reads a bare 21 or true as a number or a boolean, and a bare {task} as a mapping. */
const word = z
  .union([z.string(), z.number(), z.boolean()], { error: 'must be text; put it in quotes, as in "{task}"' })
  .transform(String)
  .refine((text) => !text.includes("\0"), "must not hold a zero byte");
const words = z.array(word, { error: 'must be a list of words, such as [my-agent, "{task}"]' });
const command = words.refine(([program]) => Boolean(program), "must name a program");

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

const fileSchema = z.strictObject({
  name: word.optional(),
  extends: z.enum(BUILT_IN_PROGRAMS).optional(),
  start: command.optional(),
  resume: command.optional(),
  args: words.default([]),
  env: z.record(z.string(), word).default({}),
  files: z
    .record(z.string(), word)
    .refine(
      (files) => Object.keys(files).every(succeeds(safePath)),
      "each path must be relative to the home folder, and inside it",
    )
    .default({}),
  /** `finish` is the command that ends a job, for a program that does not stop at a reply with no call. */
  shell: z.strictObject({ tool: z.string(), argument: z.string(), finish: z.string().optional() }).optional(),
  timeout: z.number().positive().max(86_400).optional(),
  /** `{model}` is the first priced model of this provider, if there is one. */
  maker: z.string().optional(),
  version: command.optional(),
  /** Its group finds the conversation's id in the output, for a program that chooses its own. */
  sessionPattern: pattern.optional(),
  /** Its group finds the cause in the output, for a program that exits with 0 after a failure. */
  errorPattern: pattern.optional(),
});

type Fields = z.output<typeof fileSchema>;

/** How to run someone else's program as an agent. */
export interface AgentFile extends Omit<Fields, "extends" | "args"> {
  readonly name: string;
  readonly start: string[];
  readonly timeout: number;
  /** Where the file lies, for `{folder}`. */
  readonly folder: string;
  /** Equal only for the same settings. */
  readonly hash: string;
}

function readFields(path: string): Fields {
  const text = readTextFile(path, "agent file");
  let content: unknown;
  try {
    // A key with nothing after it is left out.
    content = parse(text, (key, value) => (value === null && key !== "" ? undefined : value), {
      logLevel: "error",
    });
  } catch (error) {
    throw new InputError(
      `The agent file ${path} is not YAML: ${oneLine(messageOf(error).split("\n")[0] ?? "", 200)}`,
    );
  }
  const { success, data, error } = fileSchema.safeParse(content);
  if (success) return data;
  const problems = error.issues.map(({ path: place, message }) =>
    [place.join("."), message].filter(Boolean).join(": "),
  );
  throw new InputError(
    `Bad agent file ${path}: ${problems.join("; ")}. Its keys are ${Object.keys(fileSchema.shape).join(", ")}.`,
  );
}

const builtInPath = (name: string): string => packagePath(`agents/${name}.yaml`);

/** `args` go where a command has "{args}", or else at its end. */
const withArgs = (line: readonly string[], args: readonly string[]): string[] =>
  line.includes("{args}") ? line.flatMap((each) => (each === "{args}" ? args : each)) : [...line, ...args];

/** A built-in program by its name, or a file relative to `folder`. */
export function loadAgentFile(source: string, folder = "."): AgentFile {
  const path = (BUILT_IN_PROGRAMS as readonly string[]).includes(source)
    ? builtInPath(source)
    : resolve(folder, source);
  const own = readFields(path);
  const base = own.extends && readFields(builtInPath(own.extends));
  const { extends: _, args, start, resume, ...merged } = { ...base, ...own };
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
  return { ...settings, folder: dirname(path), hash: hashText(JSON.stringify(settings)) };
}
