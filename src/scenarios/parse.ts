import { type Document, isScalar, visit } from "yaml";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { type Place, readYaml } from "../core/read-yaml.ts";
import { type Rules, rulesSchema } from "../core/rules.ts";
import { type ScenarioFile, scenarioSchema } from "./schema.ts";

export interface Parsed<Content> {
  readonly content: Content;
  /** An error that names the file, the line and the key at `place`. */
  errorAt(place: Place, problem: string): InputError;
}

export type ParsedScenario = Parsed<ScenarioFile>;

const MAX_LISTED_PROBLEMS = 10;

function allowedKeys(place: Place): string {
  if (place.at(-1) === "check") return "python, command, equals, timeout, mustPass, ignoreExitCode";
  if (place.at(-1) === "smoke") return "python, command, timeout, mustPass, ignoreExitCode";
  if (place.at(-1) === "rules") return Object.keys(rulesSchema.shape).join(", ");
  const { shape } = place.length === 0 ? scenarioSchema : scenarioSchema.shape.steps.element;
  return Object.keys(shape).join(", ");
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
};

function problemsOf(issue: z.core.$ZodIssue, document: Document): [Place, string][] {
  if (issue.code === "unrecognized_keys") {
    const fix = `The keys here are: ${allowedKeys(issue.path)}`;
    return issue.keys.map((key) => [[...issue.path, key], `is an unknown key. ${fix}`]);
  }
  if (issue.path.length > 0 && !document.hasIn(issue.path)) return [[issue.path, "is missing. Add it"]];
  return [[issue.path, issue.message]];
}

/** How YAML would silently change an unquoted value that is followed by `after`, if it would. */
function misreading(value: unknown, source: string, after: string): string | undefined {
  if (typeof value === "string" && /^ #\d/.test(after)) return 'YAML cuts this text at "#", as a comment';
  return typeof value === "number" && /^-?\d+$/.test(source) && !Number.isSafeInteger(value)
    ? `${source} is too large to compare exactly`
    : undefined;
}

export const parseScenario = (text: string, path: string): ParsedScenario =>
  parseAs(scenarioSchema, text, path);

/** The `rules` of a scenario file, or of a file that holds nothing else. */
export const parseRules = (text: string, path: string): Rules =>
  parseAs(z.object({ rules: rulesSchema }), text, path).content.rules;

function parseAs<Content>(schema: z.ZodType<Content>, text: string, path: string): Parsed<Content> {
  const { document, lineAt, lineOf, data, refuse } = readYaml(text, path);
  const describe = (place: Place, problem: string): string => {
    const key = place.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
    return `${path}:${lineOf(place)}: ${key.slice(1) || "the file"} ${problem}.`;
  };

  visit(document, {
    Pair(_, { key, value }) {
      // YAML would read a commit such as 0123456 or 12345e67 as a number.
      if (isScalar(key) && key.value === "commit" && isScalar(value)) value.value = value.source;
    },
    Scalar(_, node) {
      const [start = 0, end = 0] = node.range ?? [];
      const misread =
        node.type === "PLAIN" && misreading(node.value, text.slice(start, end), text.slice(end, end + 3));
      if (misread) throw new InputError(`${path}:${lineAt(start)}: ${misread}. Put the value in quotes.`);
    },
  });

  const parsed = schema.safeParse(data(), {
    error: (issue) =>
      issue.code === "invalid_type" ? `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}` : undefined,
  });
  if (!parsed.success) {
    const problems = parsed.error.issues.flatMap((issue) => problemsOf(issue, document));
    const lines = problems.slice(0, MAX_LISTED_PROBLEMS).map(([place, problem]) => describe(place, problem));
    throw refuse(lines.join("\n"));
  }
  return { content: parsed.data, errorAt: (place, problem) => new InputError(describe(place, problem)) };
}
