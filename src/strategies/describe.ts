import { isProgram } from "./agent-names.ts";
import { type Axis, PARTS } from "./parts.ts";
import { completed, ONE_SHOT, type Recipe } from "./recipe.ts";

const PRESETS = new Map([
  ["naive", "sends the whole repo and the whole history at every step"],
  ["append-only", "sends each file once, then only what changed, and keeps the whole history"],
  ["optimized", "sends only what a search finds, and summarizes the history"],
  ["cache-aware", "sends only what a search finds, and blanks old files when the cache makes that pay"],
  ["native", "lets the agent find its own files, in one long conversation"],
  ["briefed", "has an extra call restate each task and name its files, in one long conversation"],
  [
    "bounded",
    "starts a new conversation for each task, with a brief of it and a line on each of the last four",
  ],
]);

function describePart(axis: Axis, text: string): string {
  const [name, amount = ""] = text.split(":");
  const { usage = "", about = text } = PARTS[axis].find((entry) => entry.usage.split(":")[0] === name) ?? {};
  const unit = usage.split(":")[1];
  const phrase = unit ? about.replace(new RegExp(`\\b${unit}\\b`, "g"), amount) : about;
  return phrase.charAt(0).toLowerCase() + phrase.slice(1);
}

/** A strategy in plain words, from its name and its full recipe. Empty where the name says it all. */
export function describeRecipe(name: string, recipe: string): string {
  const preset = PRESETS.get(name);
  if (preset) return preset;
  if (recipe.startsWith("module:")) return "a strategy module of your own";
  const parts: Partial<Recipe> = Object.fromEntries(recipe.split(",").map((item) => item.split("=")));
  const usual = { ...completed({}, parts.agent), agent: ONE_SHOT };
  const phrases = (Object.entries(parts) as [Axis, string][])
    .filter(([axis, text]) => text !== usual[axis])
    .map(([axis, text]) => {
      if (axis === "add-on" || axis === "model" || (axis === "agent" && isProgram(text)))
        return name.includes(text) ? "" : `runs ${text}`;
      if (axis === "agent") return "runs the built-in tool loop";
      const described = (axis === "history" ? text.split("+") : [text]).map((each) =>
        describePart(axis, each),
      );
      return `${axis === "select" ? "files" : axis}: ${described.join(", then ")}`;
    });
  return phrases.length > 0 ? phrases.filter(Boolean).join("; ") : (PRESETS.get("naive") as string);
}
