import { resolve } from "node:path";
import { InputError, messageOf } from "../core/errors.ts";
import { readTextFile } from "../core/read-text-file.ts";
import { hashText, oneLine } from "../core/text.ts";
import { defineStrategy, pluginStrategy } from "../strategies/plugin.ts";
import {
  historyPart,
  isModulePath,
  parseRecipe,
  type RecipeDefaults,
  selectPart,
  strategyOf,
} from "../strategies/recipe.ts";
import type { Strategy } from "../strategies/types.ts";

async function importModule(path: string, source: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // A module gets this very copy of the library, wherever it lies and whether or not the package is installed there.
  const virtualModules = { "token-optimization-benchmark": { defineStrategy, historyPart, selectPart } };
  const jiti = createJiti(path, { virtualModules, fsCache: false, moduleCache: false });
  const module = await jiti.evalModule(source, { filename: path, async: true, forceTranspile: true });
  return (module as { default?: unknown } | undefined)?.default ?? module;
}

/** A strategy from a preset's name, a recipe, or the path of a module, which is relative to `folder`. */
export async function loadStrategy(
  text: string,
  defaults: RecipeDefaults = {},
  folder = ".",
): Promise<Strategy> {
  if (!isModulePath(text)) return strategyOf(text, parseRecipe(text, defaults));

  const path = resolve(folder, text);
  const source = readTextFile(path, "strategy module");
  let exported: unknown;
  try {
    exported = await importModule(path, source);
  } catch (error) {
    throw new InputError(`The strategy module ${text} failed to load: ${oneLine(messageOf(error), 300)}`);
  }
  return pluginStrategy(text, hashText(source), exported, defaults.agent);
}
