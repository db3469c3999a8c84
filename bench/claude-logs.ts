import { closeSync, mkdirSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../src/accounting/statistics/random.ts";
import { packagePath } from "../src/core/package-path.ts";
import { loadRepo } from "../src/repo/load.ts";

export interface Shape {
  readonly requests: number;
  /** The mean size of a tool's result. */
  readonly outputCharacters: number;
  readonly compactEvery: number;
  readonly seed?: number;
}

const PREFIX_TOKENS = 30_000;
const CHARACTERS_PER_TOKEN = 3.3;
const CHARACTERS_PER_LINE = 45;

let sourceLines: string[] | undefined;

/**
 * A Claude Code log in the proportions of real ones: a line for each block, signed thinking, progress lines, each
 * result stored twice, a new task every 12 requests, some pauses, and an edit in every fifth request that quotes a read.
 */
export function writeLog(
  path: string,
  { requests, outputCharacters, compactEvery, seed = 1 }: Shape,
): string {
  sourceLines ??= [...loadRepo(packagePath("src"), []).repo.values()].flatMap(({ text }) => text.split("\n"));
  const code = sourceLines;
  const random = seededRandom(seed);
  const hex = (length: number): string =>
    Array.from({ length: length / 4 }, () =>
      Math.floor(0x10000 + random() * 0x10000)
        .toString(16)
        .slice(1),
    ).join("");
  const uuid = (): string => `${hex(8)}-${hex(4)}-4000-8000-${hex(12)}`;
  const common = {
    isSidechain: false,
    userType: "external",
    cwd: `/home/dev/project-${seed % 5}`,
    sessionId: uuid(),
    version: "2.1.170",
    gitBranch: "main",
  };
  const signature = hex(1200);
  const descriptor = openSync(path, "w");
  let atMs = Date.UTC(2026, 0, 1 + (seed % 150));
  let parentUuid: string | null = null;
  const write = (line: object): void => {
    const own = uuid();
    writeSync(
      descriptor,
      `${JSON.stringify({ parentUuid, ...common, ...line, uuid: own, timestamp: new Date(atMs).toISOString() })}\n`,
    );
    parentUuid = own;
  };

  const reads: string[][] = [];
  let [cached, added] = [0, PREFIX_TOKENS];
  for (let index = 0; index < requests; index++) {
    const isPause = index % 12 === 0 && random() < 0.2;
    atMs += isPause ? 900_000 : 10_000;
    if (isPause) [cached, added] = [0, cached + added];
    if (index % compactEvery === 0 && index > 0) {
      write({ type: "system", subtype: "compact_boundary" });
      [cached, added] = [0, PREFIX_TOKENS];
    }
    if (index % 12 === 0)
      write({ type: "user", message: { role: "user", content: `Now do part ${index}.` } });

    const quoted =
      index % 5 === 4 &&
      reads
        .at(-1 - Math.floor(random() ** 3 * reads.length))
        ?.slice(0, 6)
        .join("\n");
    const start = Math.floor(random() * (code.length - 2000));
    const lines = code.slice(
      start,
      start + Math.ceil((-Math.log(random()) * outputCharacters) / CHARACTERS_PER_LINE),
    );
    const name = quoted ? "Edit" : index % 2 === 0 ? "Read" : "Bash";
    const input = quoted
      ? { file_path: `part${index}.ts`, old_string: quoted, new_string: `${quoted}\n// Part ${index}.` }
      : { command: `cat part${index}.ts` };
    const output = quoted ? "Updated." : lines.map((line, at) => `${start + at}\t${line}`).join("\n");
    if (!quoted && reads.push(lines) > 30) reads.shift();

    const usage = {
      input_tokens: 3,
      cache_creation_input_tokens: added,
      cache_read_input_tokens: cached,
      output_tokens: 250,
      service_tier: "standard",
    };
    const [id, call, requestId] = [`msg_${hex(24)}`, `toolu_${hex(24)}`, `req_${hex(24)}`];
    const thinking = { type: "thinking", thinking: "", signature };
    for (const block of [
      index % 2 === 0 ? thinking : { type: "text", text: `Now part ${index}.` },
      { type: "tool_use", id: call, name, input },
    ])
      write({
        type: "assistant",
        requestId,
        message: {
          model: "claude-opus-4-6",
          id,
          type: "message",
          role: "assistant",
          content: [block],
          usage,
        },
      });
    write({
      type: "progress",
      data: { type: "bash_progress", output: output.slice(-200), fullOutput: output.slice(-1000) },
    });
    const result = { type: "tool_result", tool_use_id: call, content: output };
    // As in real logs, an edit's record holds the file as it was.
    write({
      type: "user",
      message: { role: "user", content: [result] },
      toolUseResult: quoted ? code.slice(start, start + 300).join("\n") : output,
    });
    [cached, added] = [
      cached + added,
      100 + Math.round((output.length + JSON.stringify(input).length) / CHARACTERS_PER_TOKEN),
    ];
  }
  closeSync(descriptor);
  return path;
}

/** A Claude Code configuration folder with at least this much in logs of 20 to 300 requests. */
export function writeProjects(folder: string, megabytes: number): string {
  const project = join(folder, "projects", "bench");
  mkdirSync(project, { recursive: true });
  for (let [seed, bytes] = [1, 0]; bytes < megabytes * 2 ** 20; seed++) {
    const requests = 20 + Math.floor(seededRandom(-seed)() ** 3 * 280);
    bytes += statSync(
      writeLog(join(project, `${seed}.jsonl`), { requests, outputCharacters: 2500, compactEvery: 200, seed }),
    ).size;
  }
  return folder;
}
