import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { InputError, messageOf } from "./errors.ts";

export type Place = readonly PropertyKey[];

export interface Yaml {
  readonly document: Document;
  lineAt(offset: number): number;
  /** The line of the key or item at `place`, or of the nearest one around it that exists. */
  lineOf(place: Place): number;
  data(): unknown;
  /** The error for a file that cannot be used. A pasted space is named in its place, as YAML takes one for a letter. */
  refuse(message: string): InputError;
}

const ODD = "[\\u00a0\\u1680\\u2000-\\u200b\\u202f\\u205f\\u3000]";
/** Ends at such a space in the indentation, or on either side of a key's colon. */
const PASTED_SPACE = new RegExp(`^[ -]*${ODD}|(?:^[ -]*|[{,] *)[\\w./"'-]+(?:: *${ODD}|${ODD}(?= *:))`, "gm");

function offsetOf(document: Document, place: Place): number {
  if (place.length === 0) return 0;
  const parent = place.length === 1 ? document.contents : document.getIn(place.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === place.at(-1))?.key
    : document.getIn(place, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, place.slice(0, -1));
}

function pastedSpaceIn(text: string, document: Document): number | undefined {
  const quoted: (readonly number[])[] = [];
  visit(document, {
    Scalar(_, { type, range }) {
      if (type !== "PLAIN" && range) quoted.push(range);
    },
  });
  return [...text.matchAll(PASTED_SPACE)]
    .map((match) => match.index + match[0].length - 1)
    .find((at) => !quoted.some(([start = 0, end = 0]) => at > start && at < end));
}

/** Parses a file that a user wrote. Broken YAML is refused with its line and cause. */
export function readYaml(text: string, path: string): Yaml {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const placeOf = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${path}:${line}:${col}`;
  };
  const refuse = (message: string): InputError => {
    const at = pastedSpaceIn(text, document);
    if (at === undefined) return new InputError(message);
    const code = text.charCodeAt(at).toString(16).toUpperCase().padStart(4, "0");
    const kind = /^(00A0|2007|202F)$/.test(code) ? "a no-break space" : "an unusual space";
    return new InputError(
      `${placeOf(at)}: there is ${kind} (U+${code}) here, which YAML does not take for a space. Retype it as an ordinary one.\n${message}`,
    );
  };

  const [broken] = document.errors;
  if (broken) {
    const cause = broken.code === "MULTIPLE_DOCS" ? "the file holds more than one document" : broken.message;
    throw refuse(
      `${placeOf(broken.pos[0])}: broken YAML: ${cause}. Check the indentation, and quote text that holds ": " or "#". Pasted text may bring a code fence.`,
    );
  }
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  return {
    document,
    lineAt,
    lineOf: (place) => lineAt(offsetOf(document, place)),
    refuse,
    data() {
      try {
        const data: unknown = document.toJS();
        JSON.stringify(data);
        return data;
      } catch (error) {
        throw new InputError(
          `${path}: broken YAML: ${messageOf(error).split("\n")[0]}. Check its anchors and aliases.`,
        );
      }
    },
  };
}
