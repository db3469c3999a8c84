import { z } from "zod";
import { formatCount } from "../../core/format.ts";
import { Refusal } from "../../repo/refusal.ts";
import { cutLine, defineTool, fileAt, filesUnder, fittingLines } from "./tool.ts";

const MAX_LISTED_FILES = 300;
const MAX_READ_LINES = 500;

export const list = defineTool(
  "list",
  "List the files in a folder and below it, or in the whole repository.",
  { path: z.string().optional() },
  ({ path }, { repo }) => {
    const paths = filesUnder(repo, path).map((file) => file.path);
    const shown = fittingLines(paths, MAX_LISTED_FILES);
    if (shown.length === paths.length) return paths.join("\n") || "There are no files.";
    const depth = path && !/^\.?\/?$/.test(path) ? path.replace(/^\.\/|\/$/g, "").split("/").length : 0;
    const folders = new Set(paths.slice(shown.length).map((each) => each.split("/", depth + 1).join("/")));
    const rest = cutLine([...folders].join(", "));
    return `${shown.join("\n")}\n[Cut: ${formatCount(paths.length - shown.length)} more files, in ${rest}. List a folder.]`;
  },
);

const lineNumber = z.coerce.number().int().nonnegative().optional();

export const read = defineTool(
  "read",
  `Read a file, up to ${MAX_READ_LINES} lines at a time. from and to are line numbers, counted from 1.`,
  { path: z.string(), from: lineNumber, to: lineNumber },
  ({ path, from, to }, { repo }) => {
    const file = fileAt(repo, path);
    if (file.text === "") return `${file.path} is empty.`;
    const lines = file.text.replace(/\n$/, "").split("\n");
    const [first, last] = [from || 1, Math.min(to || lines.length, lines.length)];
    if (first > last)
      throw new Refusal(`there are no such lines: ${file.path} has lines 1 to ${lines.length}`);
    const wanted = lines.slice(first - 1, Math.min(last, first - 1 + MAX_READ_LINES));
    const shown = fittingLines(
      wanted.map((line) => cutLine(line)),
      MAX_READ_LINES,
    );
    const end = first - 1 + shown.length;
    const cut = end < last ? [`[Cut at the limit. Read on from line ${end + 1}.]`] : [];
    return [`${file.path}, lines ${first} to ${end} of ${lines.length}:`, ...shown, ...cut].join("\n");
  },
);
