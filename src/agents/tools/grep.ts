import { createContext, Script } from "node:vm";
import { z } from "zod";
import { escapeRegExp } from "../../core/text.ts";
import { Refusal } from "../../repo/refusal.ts";
import { cutLine, defineTool, filesUnder, fittingLines } from "./tool.ts";

const MAX_MATCHES = 100;
const MAX_MATCH_CHARACTERS = 300;
const MAX_PATTERN_CHARACTERS = 1000;
const TIME_LIMIT_MS = 1000;

// `vm` is here for its timeout alone, which also stops a pattern that backtracks without end.
const timed = { script: new Script("work()"), context: createContext({}) };

/** Models often mean a pattern as plain text, such as `def total(`. */
function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  const flags = source === pattern ? "" : "i";
  try {
    return new RegExp(source, flags);
  } catch {
    return new RegExp(escapeRegExp(source), flags);
  }
}

export const grep = defineTool(
  "grep",
  "Find the lines that match a regular expression, in a file, a folder or the whole repository.",
  { pattern: z.string(), path: z.string().optional() },
  ({ pattern, path }, { repo }) => {
    if (pattern.length > MAX_PATTERN_CHARACTERS)
      throw new Refusal(`the pattern is over ${MAX_PATTERN_CHARACTERS} characters`);
    const [files, expression] = [filesUnder(repo, path), toRegExp(pattern)];
    const matches: string[] = [];
    timed.context.work = () => {
      for (const file of files) {
        for (const [index, line] of file.text.replace(/\n$/, "").split("\n").entries()) {
          if (expression.test(line))
            matches.push(`${file.path}:${index + 1}:${cutLine(line, MAX_MATCH_CHARACTERS)}`);
          if (matches.length > MAX_MATCHES) return;
        }
      }
    };
    let notice = "";
    try {
      timed.script.runInContext(timed.context, { timeout: TIME_LIMIT_MS });
    } catch {
      notice = `[Cut: the search was stopped after ${TIME_LIMIT_MS / 1000} s. Give a simpler pattern, or a path.]`;
    }
    const shown = fittingLines(matches, MAX_MATCHES);
    if (shown.length < matches.length)
      notice = `[Cut after ${shown.length} matches. Give a narrower pattern, or a path.]`;
    return [...shown, notice].join("\n").trimEnd() || "No match.";
  },
);
