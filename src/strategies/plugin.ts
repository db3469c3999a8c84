import { z } from "zod";
import { InputError, messageOf } from "../core/errors.ts";
import { completed, createPart, historyPart, ONE_SHOT, selectPart } from "./recipe.ts";
import type { HistoryPart, Layout, SelectPart, Strategy } from "./types.ts";

/** What a strategy module exports by default. A string names a built-in part; an omitted axis is as in a recipe. */
export interface StrategyDefinition {
  readonly select?: string | SelectPart;
  readonly history?: string | HistoryPart;
  readonly layout?: Layout;
  readonly agent?: string;
  readonly session?: string;
}

/** Gives a strategy module its types. */
export function defineStrategy(definition: StrategyDefinition): StrategyDefinition {
  return definition;
}

const partSchema = <Part>() =>
  z.custom<string | Part>((value) => typeof value === "string" || typeof value === "function").optional();

const definitionSchema = z.strictObject({
  select: partSchema<SelectPart>(),
  history: partSchema<HistoryPart>(),
  layout: z.string().optional(),
  agent: z.string().optional(),
  session: z.string().optional(),
});

const excerptSchema = z.object({
  path: z.string(),
  text: z.string(),
  scope: z.enum(["whole", "part", "outline"]),
});
const selectionSchema = z.object({
  excerpts: z.array(excerptSchema),
  restatedTask: z.string().optional(),
  namedFiles: z.array(z.string()).optional(),
});
const turnSchema = z.object({
  index: z.number(),
  entries: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal(["task", "reply", "note"]), text: z.string() }),
      excerptSchema.extend({ kind: z.literal("file") }),
      z.object({ kind: z.literal("tool"), name: z.string(), call: z.string(), result: z.string() }),
    ]),
  ),
});

function expectShape(schema: z.ZodType, value: unknown, expected: string): void {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue) throw new Error(`${expected} (${[...issue.path, issue.message].join(": ")})`);
}

function checkedSelect(select: SelectPart): SelectPart {
  return async (view, helpers) => {
    // The repo is copied, so that nothing a module does to it reaches the grader or another arm.
    const selection = await select({ ...view, repo: new Map(view.repo) }, helpers);
    expectShape(selectionSchema, selection, "select must return { excerpts: [{ path, text, scope }] }");
    return selection;
  };
}

function checkedHistory(history: HistoryPart): HistoryPart {
  const checked = new WeakSet<object>();
  return async (view, helpers) => {
    const turns = await history({ ...view, history: [...view.history] }, helpers);
    if (!Array.isArray(turns)) throw new Error("history must return an array of turns");
    for (const turn of turns) {
      if (checked.has(turn)) continue;
      expectShape(turnSchema, turn, "history must return turns of the form { index, entries }");
      checked.add(turn);
    }
    return turns;
  };
}

/** Makes a strategy of a module's default export, checking it and, later, whatever its parts return. */
export function pluginStrategy(
  name: string,
  sourceHash: string,
  exported: unknown,
  defaultAgent?: string,
): Strategy {
  const parsed = definitionSchema.safeParse(exported);
  if (!parsed.success || Object.keys(parsed.data).length === 0) {
    const [issue] = parsed.error?.issues ?? [];
    throw new InputError(
      `${name} is not a strategy module: ${issue ? [...issue.path, issue.message].join(": ") : "it exports no parts"}. ` +
        "Export by default an object with select, history, layout, session or agent, each a built-in part's name or a function.",
    );
  }
  const base = completed({}, parsed.data.agent ?? defaultAgent);
  const {
    select = base.select,
    history = base.history,
    layout = base.layout,
    session = base.session,
  } = parsed.data;
  try {
    return {
      name,
      recipe: `module:${sourceHash}${base.agent === ONE_SHOT ? "" : `,agent=${base.agent}`}`,
      agent: createPart("agent", base.agent),
      select: typeof select === "string" ? selectPart(select) : checkedSelect(select),
      history: typeof history === "string" ? historyPart(history) : checkedHistory(history),
      layout: createPart("layout", layout),
      session: createPart("session", session),
    };
  } catch (error) {
    throw new InputError(`${name}: ${messageOf(error)}`);
  }
}
