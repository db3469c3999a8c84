/** Gemini 3.5 Flash-Lite and the models after it take a temperature and ignore it, as Google's model pages say. */
export function ignoresTemperature(model: string): boolean {
  const [, version = "0", rest = ""] = /\bgemini-(\d+(?:\.\d+)?)(.*)/.exec(model) ?? [];
  return Number(version) > 3.5 || (version === "3.5" && rest.includes("lite"));
}

/** Whether a second trial is a new sample, and not a repeat of the first. */
export const isSampled = (run: { model: string; settings: { temperature: number } }): boolean =>
  run.settings.temperature > 0 || ignoresTemperature(run.model);
