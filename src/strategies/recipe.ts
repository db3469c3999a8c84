import { DEFAULT_SETTINGS } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { BUILT_IN_ADD_ONS, isAgentFilePath, isProgram } from "./agent-names.ts";
import { AXES, type Axis, PARTS, type Parts } from "./parts.ts";
import type { HistoryPart, SelectPart, Strategy } from "./types.ts";

/** A part's text for each axis. Without a model, the arm takes the run's. */
export type Recipe = Readonly<Record<Exclude<Axis, "model">, string> & { model?: string }>;

/** What a recipe leaves to the run. */
export interface RecipeDefaults {
  readonly summaryThreshold?: number | undefined;
  /** The agent of every strategy that names none. */
  readonly agent?: string | undefined;
}

export const ONE_SHOT = "one-shot";

/** Fills in the omitted axes: with naive's parts for `one-shot`, and with native's for any other agent. */
export function completed(given: Partial<Recipe>, defaultAgent = ONE_SHOT): Recipe {
  const agent = given.agent ?? defaultAgent;
  const [select, layout] = agent === ONE_SHOT ? ["all", "plain"] : ["none", "stable"];
  return { select, history: "full", layout, session: "continue", "add-on": "none", ...given, agent };
}

export function presets({
  summaryThreshold = DEFAULT_SETTINGS.summaryThreshold,
  agent,
}: RecipeDefaults = {}): ReadonlyMap<string, Recipe> {
  const preset = (select: string, history: string, layout = "stable"): Recipe =>
    completed({ select, history, layout }, agent);
  const looping = (select: string, session: string): Recipe =>
    completed({ select, layout: "stable", session }, agent ?? "tools");
  return new Map([
    ["naive", preset("all", "full", "plain")],
    ["optimized", preset("search:2000", `summary:${summaryThreshold}`)],
    ["append-only", preset("changed", "full")],
    ["cache-aware", preset("search:2000", "cache-aware:4")],
    ["native", looping("none", "continue")],
    ["briefed", looping("brief", "continue")],
    ["bounded", looping("brief", "memory:4")],
  ]);
}

/** As saved runs have it: no add-on unless there is one, and for one-shot, no agent, and no session but another. */
export function formatRecipe(recipe: Partial<Recipe>): string {
  const isImplied = (axis: Axis): boolean =>
    (axis === "add-on" && recipe[axis] === "none") ||
    (recipe.agent === ONE_SHOT &&
      (axis === "agent" || (axis === "session" && recipe.session === "continue")));
  return AXES.filter((axis) => recipe[axis] && !isImplied(axis))
    .map((axis) => `${axis}=${recipe[axis]}`)
    .join(",");
}

export function createPart<A extends Axis>(axis: A, text: string): Parts[A] {
  const takesFile = axis === "agent" || axis === "add-on";
  const isAddOn = axis === "add-on" && (isAgentFilePath(text) || BUILT_IN_ADD_ONS.includes(text));
  if (axis === "model" || isAddOn || (axis === "agent" && isProgram(text))) return text as Parts[A];
  const [name, ...amounts] = text.split(":");
  const entry = PARTS[axis].find(({ usage }) => usage.split(":")[0] === name);
  if (!entry) {
    const known = PARTS[axis].map(({ usage }) => usage).join(", ");
    throw new InputError(
      `There is no ${axis} part "${text}". Choose from: ${known}${takesFile ? ", or the path of a .yaml file" : ""}.`,
    );
  }
  const unit = entry.usage.split(":")[1];
  if (unit === undefined) {
    if (amounts.length > 0)
      throw new InputError(`${axis}=${name} takes no number. Remove ":${amounts.join(":")}".`);
    return entry.create(0);
  }
  const amount = amounts.join(":");
  const least = unit === "THRESHOLD" ? 0 : 1;
  if (!/^\d{1,10}$/.test(amount) || Number(amount) < least) {
    throw new InputError(
      `Write ${axis}=${text} as ${entry.usage}, where ${unit} is a whole number from ${least}.`,
    );
  }
  return entry.create(Number(amount));
}

/** A built-in select part, such as `search:2000`. */
export const selectPart = (text: string): SelectPart => createPart("select", text);

/** A built-in history part, such as `mask:4`, or several that act in turn: `cap:2000+mask:4`. */
export const historyPart = (text: string): HistoryPart =>
  text
    .split("+")
    .map((each) => createPart("history", each.trim()))
    .reduce(
      (first, second) => async (view, helpers) =>
        second({ ...view, history: await first(view, helpers) }, helpers),
    );

/** Reads a preset's name or `axis=part,...`. */
export function parseRecipe(
  text: string,
  { summaryThreshold = DEFAULT_SETTINGS.summaryThreshold, agent }: RecipeDefaults = {},
): Recipe {
  const preset = presets({ summaryThreshold, agent }).get(text);
  if (preset) return preset;
  const refuse = (cause: string): InputError =>
    new InputError(
      `Cannot read the strategy "${text}": ${cause}. Give a preset (${[...presets().keys()].join(", ")}), ` +
        "a recipe such as select=search:2000,history=mask:4, or the path of a .ts or .js module.",
    );
  if (isAgentFilePath(text) && !text.includes("="))
    throw refuse(`an agent file goes after agent=, as in agent=${text}`);
  if (!text.includes("=")) {
    const [axis, other] = (["history", "session"] as const).filter((each) =>
      PARTS[each].some(({ usage }) => usage.split(":")[0] === text.split(/[:+]/)[0]),
    );
    if (other)
      throw refuse(`it is both a history and a session part, so write history=${text} or session=${text}`);
    if (!axis) throw refuse("there is no such preset");
    return parseRecipe(`${axis}=${text}`, { summaryThreshold, agent });
  }

  const chosen: Partial<Record<Axis, string>> = {};
  for (const item of text.split(",")) {
    const [key, value, ...extra] = item.split("=").map((side) => side.trim());
    const axis = AXES.find((each) => each === key);
    if (!axis || !value || extra.length > 0)
      throw refuse(
        `"${item}" is not select=, history=, layout=, session=, agent=, add-on= or model= with a part`,
      );
    if (chosen[axis]) throw refuse(`it sets ${axis} twice`);
    chosen[axis] = axis === "history" && value === "summary" ? `summary:${summaryThreshold}` : value;
  }
  return completed(chosen, agent);
}

export function strategyOf(name: string, recipe: Recipe): Strategy {
  const addOn = createPart("add-on", recipe["add-on"]);
  if (addOn && recipe.agent === ONE_SHOT) {
    throw new InputError(
      `An add-on needs an agent that calls tools. In a run, write agent=tools,add-on=${addOn}. For logs, give analyze --add-on ${addOn}.`,
    );
  }
  return {
    name,
    recipe: formatRecipe(recipe),
    agent: createPart("agent", recipe.agent),
    select: selectPart(recipe.select),
    history: historyPart(recipe.history),
    layout: createPart("layout", recipe.layout),
    session: createPart("session", recipe.session),
    addOn,
    model: recipe.model,
  };
}

export function isModulePath(text: string): boolean {
  return /\.[cm]?[jt]s$/.test(text);
}
