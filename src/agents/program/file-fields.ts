import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { readTextFile } from "../../core/read-text-file.ts";
import { readYaml } from "../../core/read-yaml.ts";

// What agent files and add-on files have in common.

/** YAML reads a bare 21 or true as a number or a boolean, and a bare {task} as a mapping. */
export const word = z
  .union([z.string(), z.number(), z.boolean()], { error: 'must be text; put it in quotes, as in "{folder}"' })
  .transform(String)
  .refine((text) => !text.includes("\0"), "must not hold a zero byte");
export const words = z.array(word, { error: "must be a list of words, such as [my-program, --quiet]" });
export const command = words.refine(([program]) => Boolean(program), "must name a program");

export const readable = z
  .union([z.string().transform((path) => [path]), words], {
    error: "must be a list of paths, such as [~/models]",
  })
  .refine((paths) => paths.every((path) => path.trim() !== ""), "must not hold an empty path")
  .optional()
  .describe(
    "Files and folders in your home folder that it may read. Each starts with ~ or /, or is relative to this file.",
  );

/** A file's `readable`, as absolute paths. */
export const readablePaths = (given: readonly string[] = [], path: string, kind: string): string[] =>
  given.map((each) => {
    const filled = each
      .replace(/^(~|\$HOME|\$\{HOME\})(?=[/\\]|$)/, homedir)
      .replaceAll("{folder}", dirname(path));
    const absolute = resolve(dirname(path), filled);
    if (existsSync(absolute)) return absolute;
    throw new InputError(
      `Bad ${kind} ${path}: readable names ${each}, but there is no ${absolute}. Correct the path, or take it out.`,
    );
  });

/** The words of a command as they may name files: with `{folder}` filled in, and a flag's value on its own. */
export const namedIn = (line: readonly string[], folder: string): string[] =>
  line.map((each) => each.replaceAll("{folder}", folder).replace(/^-[\w-]+=/, ""));

export function readFields<Schema extends z.ZodObject>(
  path: string,
  kind: string,
  schema: Schema,
): z.output<Schema> {
  const yaml = readYaml(readTextFile(path, kind), path);
  // A key with nothing after it is left out.
  const content: unknown = JSON.parse(JSON.stringify(yaml.data() ?? null), (key, value) =>
    value === null && /^\S+$/.test(key) ? undefined : value,
  );
  const { success, data, error } = schema.safeParse(content);
  if (success) return data;
  const problems = error.issues.map(({ path: place, message }) =>
    [place.join("."), message].filter(Boolean).join(": "),
  );
  throw yaml.refuse(
    `Bad ${kind} ${path}: ${problems.join("; ")}. Its keys are ${Object.keys(schema.shape).join(", ")}.`,
  );
}
