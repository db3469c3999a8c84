import { z } from "zod";
import type { ToolDefinition } from "../../conversation/messages.ts";
import { oneLine } from "../../core/text.ts";
import { filesNamed, safePath } from "../../repo/paths.ts";
import { Refusal } from "../../repo/refusal.ts";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface Tool {
  readonly definition: ToolDefinition;
  readonly changesFiles?: boolean;
  /** Throws a `Refusal` for whatever the model did wrong. */
  run(given: unknown, workspace: Workspace): string | Promise<string>;
}

/** About 5,000 tokens of code. */
export const MAX_RESULT_CHARACTERS = 20_000;
export const MAX_LINE_CHARACTERS = 2000;

export function defineTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (given: z.output<z.ZodObject<Shape>>, workspace: Workspace) => string | Promise<string>,
): Tool {
  const schema = z.object(shape);
  const { properties, required = [] } = z.toJSONSchema(schema, {
    // Bounds cost tokens in every request, and not every provider's schema has them.
    override({ jsonSchema }) {
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
    },
  });
  return {
    definition: { name, description, parameters: { type: "object", properties, required } },
    run(given, workspace) {
      const { success, data, error } = schema.safeParse(given);
      if (success) return run(data, workspace);
      const problems = error.issues.map(({ path, message }) => [...path, message].join(": "));
      throw new Refusal(`bad arguments (${problems.slice(0, 5).join("; ")})`);
    },
  };
}

export function fileAt(repo: Repo, written: string): RepoFile {
  const path = safePath(written);
  const file = repo.get(path);
  if (file) return file;
  const [near] = filesNamed(repo, path);
  throw new Refusal(
    `there is no file ${oneLine(path, 200)}. ${near ? `Did you mean ${near}?` : "Use list or grep"}`,
  );
}

/** The file at a path, or all those in a folder. */
export function filesUnder(repo: Repo, written = ""): RepoFile[] {
  if (/^\.?\/?$/.test(written)) return [...repo.values()];
  const path = safePath(written.replace(/(?<=.)\/$/, ""));
  const files = [...repo.values()].filter((file) => file.path === path || file.path.startsWith(`${path}/`));
  if (files.length === 0) throw new Refusal(`there is no file or folder ${oneLine(path, 200)}`);
  return files;
}

export const cutLine = (line: string, maxLength = MAX_LINE_CHARACTERS): string =>
  line.length > maxLength ? `${line.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "")} [line cut]` : line;

/** The first lines that stay within both limits. */
export function fittingLines(lines: readonly string[], maxLines: number): string[] {
  let characters = 0;
  return lines.slice(0, maxLines).filter((line) => {
    characters += line.length + 1;
    return characters <= MAX_RESULT_CHARACTERS;
  });
}
