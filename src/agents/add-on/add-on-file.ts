import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { packagePath } from "../../core/package-path.ts";
import { hashText } from "../../core/text.ts";
import { command, readFields, word } from "../program/file-fields.ts";
import { locate } from "../program/installed.ts";
import type { Launch, Scratch } from "../program/scratch.ts";

/** Those that have a file in `add-ons/`. */
export const BUILT_IN_ADD_ONS: readonly string[] = ["rtk", "headroom", "lean-ctx", "sqz"];

const DEFAULT_TIMEOUT_SECONDS = 20;

export const addOnSchema = z.strictObject({
  name: word.optional(),
  tools: z
    .preprocess(
      (given) => [given].flat(),
      z.array(word).min(1, "must name a tool; leave it out for all of them"),
    )
    .optional(),
  filter: command.optional(),
  proxy: command.optional(),
  env: z.record(z.string().regex(/^\S+$/), word).default({}),
  timeout: z.coerce.number({ error: "must be a number of seconds" }).positive().max(3600).optional(),
});

/** How to put a tool's results, or whole requests, through someone else's program. */
export interface AddOnFile extends z.output<typeof addOnSchema> {
  readonly name: string;
  /** Seconds for one result or request, and for a proxy to start. */
  readonly timeout: number;
  readonly folder: string;
  /** Equal only if the program is started in the same way. */
  readonly hash: string;
}

function requirePlaceholders(path: string, { filter, proxy, env }: z.output<typeof addOnSchema>): void {
  const refuse = (cause: string): InputError => new InputError(`Bad add-on file ${path}: ${cause}.`);
  if (filter && proxy) throw refuse("give either filter or proxy, not both");
  const text = JSON.stringify([filter, proxy, env]);
  const [lacking] = proxy ? ["{port}", "{upstream}"].filter((name) => !text.includes(name)) : [];
  if (lacking)
    throw refuse(
      `the proxy is never told ${lacking === "{port}" ? "where to listen" : "where to send requests"}. Add "${lacking}" to proxy or env`,
    );
}

/** A built-in add-on by its name, or a file relative to `folder`. */
export function loadAddOnFile(source: string, folder = "."): AddOnFile {
  const isBuiltIn = BUILT_IN_ADD_ONS.includes(source);
  if (!isBuiltIn && !/[./\\]/.test(source)) {
    throw new InputError(
      `There is no add-on "${source}". Choose from: ${BUILT_IN_ADD_ONS.join(", ")}, or the path of a .yaml file.`,
    );
  }
  const path = isBuiltIn ? packagePath(`add-ons/${source}.yaml`) : resolve(folder, source);
  const fields = readFields(path, "add-on file", addOnSchema);
  requirePlaceholders(path, fields);
  return {
    ...fields,
    name: fields.name || source,
    timeout: fields.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    folder: dirname(path),
    hash: hashText(JSON.stringify(fields)),
  };
}

/** The program that the file names, if it cannot be found. */
export function missingProgram(file: AddOnFile): string | undefined {
  const [program] = file.filter ?? file.proxy ?? [];
  return program && !locate(program, file) ? program : undefined;
}

/** The add-on's command, to be run in its fresh home. */
export function commandOf(
  file: AddOnFile,
  { home }: Scratch,
  own: Readonly<Record<string, string>>,
): Pick<Launch, "command" | "cwd" | "env"> {
  const values = new Map(Object.entries({ ...own, home, folder: file.folder }));
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (all, name) => values.get(name) ?? all);
  const [program = "", ...args] = file.filter ?? file.proxy ?? [];
  return {
    command: [locate(program, file) ?? program, ...args.map(fill)],
    cwd: home,
    env: Object.fromEntries(Object.entries(file.env).map(([name, value]) => [name, fill(value)])),
  };
}
