import { dirname, join, parse, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { packagePath } from "../../core/package-path.ts";
import { hashText } from "../../core/text.ts";
import { BUILT_IN_ADD_ONS } from "../../strategies/agent-names.ts";
import { command, readable, readablePaths, readFields, word, words } from "../program/file-fields.ts";
import { commandPaths, locate } from "../program/installed.ts";
import { type Launch, openScratch, type Scratch } from "../program/scratch.ts";
import { writeVocabularies } from "./vocabularies.ts";

const DEFAULT_TIMEOUT_SECONDS = 20;

const addOnSchema = z.strictObject({
  name: word.optional().describe("What reports call it. By default, the file's name."),
  tools: z
    .union([z.string().transform((list) => list.split(",").map((each) => each.trim())), words], {
      error: "must be a list, such as [shell, read]",
    })
    .refine(
      (tools) => tools.length > 0 && !tools.includes(""),
      "must name a tool; leave it out for all of them",
    )
    .optional()
    .describe("Whose results it may change: shell, read, search, web, mcp, all, or a tool's own name."),
  filter: command
    .optional()
    .describe("Takes a result on stdin, and prints its replacement. {command} and {tool} say what made it."),
  proxy: command
    .optional()
    .describe("Listens on 127.0.0.1 at {port}, and sends requests on to {upstream}, which has no /v1."),
  env: z
    .record(z.string().regex(/^\S+$/), word)
    .default({})
    .describe("Its variables. It gets none of yours, but for PATH and the locale."),
  readable,
  downloads: word
    .optional()
    .describe("What it must download before it works. If it then changes nothing, that counts as a failure."),
  timeout: z.coerce
    .number({ error: "must be a number of seconds" })
    .positive()
    .max(3600)
    .optional()
    .describe(
      `Seconds for one result or request, and for a proxy to start. ${DEFAULT_TIMEOUT_SECONDS} by default.`,
    ),
});

/** For editors. */
export const addOnJsonSchema = (): object => ({
  ...z.toJSONSchema(addOnSchema, { io: "input", target: "draft-7" }),
  title: "token-bench add-on",
});

/** How to put a tool's results, or whole requests, through someone else's program. */
export interface AddOnFile extends z.output<typeof addOnSchema> {
  readonly name: string;
  /** Seconds for one result or request, and for a proxy to start. */
  readonly timeout: number;
  readonly folder: string;
  /** Equal only if the program is started in the same way. */
  readonly hash: string;
  /** The user gave `--allow-network`. */
  readonly allowNetwork: boolean;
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
export function loadAddOnFile(source: string, folder = ".", { allowNetwork = false } = {}): AddOnFile {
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
    name: fields.name || parse(path).name,
    timeout: fields.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    readable: readablePaths(fields.readable, path, "add-on file"),
    folder: dirname(path),
    hash: hashText(JSON.stringify(fields)),
    allowNetwork,
  };
}

/** The program that the file names, if it cannot be found. */
export function missingProgram(file: AddOnFile): string | undefined {
  const [program] = file.filter ?? file.proxy ?? [];
  return program && !locate(program, file) ? program : undefined;
}

const vocabulariesIn = ({ folder }: Scratch): string => join(folder, "tiktoken");

export function openScratchFor(file: AddOnFile): Scratch {
  const { folder, readable = [], allowNetwork } = file;
  const named = commandPaths(file.filter ?? file.proxy ?? [], file);
  const scratch = openScratch({ named, folder, readable, allowNetwork });
  if (JSON.stringify([named, file.env]).includes("{tiktoken}")) writeVocabularies(vocabulariesIn(scratch));
  return scratch;
}

/** The add-on's command, to be run in its fresh home. */
export function commandOf(
  file: AddOnFile,
  scratch: Scratch,
  own: Readonly<Record<string, string>>,
): Pick<Launch, "command" | "cwd" | "env"> {
  const { home } = scratch;
  const values = new Map(
    Object.entries({ ...own, home, folder: file.folder, tiktoken: vocabulariesIn(scratch) }),
  );
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (all, name) => values.get(name) ?? all);
  const [program = "", ...args] = file.filter ?? file.proxy ?? [];
  return {
    command: [locate(program, file) ?? program, ...args.map(fill)],
    cwd: home,
    env: Object.fromEntries(Object.entries(file.env).map(([name, value]) => [name, fill(value)])),
  };
}
