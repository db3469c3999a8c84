import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { InputError, messageOf } from "../core/errors.ts";
import { type Rules, rulesSchema } from "../core/rules.ts";
import { type ScenarioFile, scenarioSchema } from "./schema.ts";

type Place = readonly PropertyKey[];

export interface Parsed<Content> {
  readonly content: Content;
  /** An error that names the file, the line and the key at `place`. */
  errorAt(place: Place, problem: string): InputError;
}

export type ParsedScenario = Parsed<ScenarioFile>;

const MAX_LISTED_PROBLEMS = 10;

/** Where the key or item at `place` starts, or the nearest one around it that exists. */
function offsetOf(document: Document, place: Place): number {
  if (place.length === 0) return 0;
  const parent = place.length === 1 ? document.contents : document.getIn(place.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === place.at(-1))?.key
    : document.getIn(place, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, place.slice(0, -1));
}

function allowedKeys(place: Place): string {
  if (place.at(-1) === "check") return "python, command, equals, timeout";
  if (place.at(-1) === "smoke") return "python, command, timeout";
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
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const describe = (place: Place, problem: string): string => {
    const key = place.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
    return `${path}:${lineCounter.linePos(offsetOf(document, place)).line}: ${key.slice(1) || "the file"} ${problem}.`;
  };

  const [broken] = document.errors;
  if (broken) {
    const { line, col } = lineCounter.linePos(broken.pos[0]);
    const cause = broken.code === "MULTIPLE_DOCS" ? "the file holds more than one document" : broken.message;
    throw new InputError(
      `${path}:${line}:${col}: broken YAML: ${cause}. Check the indentation, and quote text that holds ": " or "#". Pasted text may bring a code fence or a no-break space.`,
    );
  }

  visit(document, {
    Pair(_, { key, value }) {
      // YAML would read a commit such as 0123456 or 12345e67 as a number.
      if (isScalar(key) && key.value === "commit" && isScalar(value)) value.value = value.source;
    },
    Scalar(_, node) {
      const [start = 0, end = 0] = node.range ?? [];
      const misread =
        node.type === "PLAIN" && misreading(node.value, text.slice(start, end), text.slice(end, end + 3));
      if (misread)
        throw new InputError(
          `${path}:${lineCounter.linePos(start).line}: ${misread}. Put the value in quotes.`,
        );
    },
  });

  let data: unknown;
  try {
    data = document.toJS();
    JSON.stringify(data);
  } catch (error) {
    throw new InputError(
      `${path}: broken YAML: ${messageOf(error).split("\n")[0]}. Check its anchors and aliases.`,
    );
  }
  const parsed = schema.safeParse(data, {
    error: (issue) =>
      issue.code === "invalid_type" ? `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}` : undefined,
  });
  if (!parsed.success) {
    const problems = parsed.error.issues.flatMap((issue) => problemsOf(issue, document));
    const lines = problems.slice(0, MAX_LISTED_PROBLEMS).map(([place, problem]) => describe(place, problem));
    throw new InputError(lines.join("\n"));
  }
  return { content: parsed.data, errorAt: (place, problem) => new InputError(describe(place, problem)) };
}
