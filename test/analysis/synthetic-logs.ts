import { join } from "node:path";
import { type AnalyzeOptions, analyzeLogs } from "../../src/analysis/analyze.ts";
import { folderWith } from "../support/workspace.ts";

const START_MS = Date.UTC(2026, 5, 1);

export const at = (seconds: number): string => new Date(START_MS + seconds * 1000).toISOString();
export const jsonl = (lines: readonly unknown[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** Text of exactly this many tokens. */
export const words = (tokens: number, word = "red"): string => ` ${word}`.repeat(tokens);

export interface Round {
  readonly input: number;
  readonly read?: number;
  readonly output?: number;
  readonly seconds?: number;
  readonly model?: string;
  readonly hour?: boolean;
  readonly task?: string;
  readonly reply?: string;
  readonly result?: string;
  /** The tool that the reply calls, with its arguments. */
  readonly call?: readonly [name: string, input: unknown];
  /** Lines that come first. */
  readonly before?: readonly object[];
}

/** Claude Code's lines for a series of requests. Whatever is not read from the cache is written to it. */
export function claudeLines(rounds: readonly Round[], name = "a", extra: object = {}): object[] {
  return rounds.flatMap((round, index) => {
    const { input, read = 0, output = 20, seconds = 10 * index, model = "claude-opus-4-6", hour } = round;
    const line = (type: string, message: object, time = seconds) => ({
      type,
      timestamp: at(time),
      message,
      ...extra,
    });
    const written = input - read;
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      cache_creation: {
        ephemeral_5m_input_tokens: hour ? 0 : written,
        ephemeral_1h_input_tokens: hour ? written : 0,
      },
      output_tokens: output,
    };
    const id = `${name}${index}`;
    const said = (block: object) => line("assistant", { id, model, usage, content: [block] }, seconds + 1);
    const task = round.task ?? (index === 0 ? "go" : undefined);
    const result = { type: "tool_result", tool_use_id: id, content: round.result ?? "ok" };
    return [
      ...(round.before ?? []),
      ...(task === undefined ? [] : [line("user", { content: task })]),
      said({ type: "text", text: round.reply ?? "done" }),
      said({ type: "tool_use", id, name: round.call?.[0] ?? "Read", input: round.call?.[1] ?? index }),
      line("user", { content: [result] }, rounds[index + 1]?.seconds ?? seconds + 10),
    ];
  });
}

/** A session on a warm cache in which each round adds 2 tokens of reply and `resultTokens` × `ratio` of output. */
export function steadyRounds(count: number, resultTokens = 2000, ratio = 1): Round[] {
  const inputAt = (index: number) => 10_001 + index * Math.round((resultTokens + 2) * ratio);
  return Array.from({ length: count }, (_, index) => ({
    input: inputAt(index),
    read: index === 0 ? 0 : inputAt(index - 1),
    result: words(resultTokens),
  }));
}

export function codexLines(rounds: readonly Round[], meta: object = { id: "parent" }): object[] {
  const total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  const lines = rounds.flatMap((round, index) => {
    const { input, read = 0, output = 20, seconds = 10 * index, model = "gpt-5.4" } = round;
    const line = (type: string, payload: object, time = seconds) => ({ timestamp: at(time), type, payload });
    const last = { input_tokens: input, cached_input_tokens: read, output_tokens: output };
    for (const key of ["input_tokens", "cached_input_tokens", "output_tokens"] as const)
      total[key] += last[key];
    const count = line("event_msg", {
      type: "token_count",
      info: { total_token_usage: { ...total }, last_token_usage: last },
    });
    const task = round.task ?? (index === 0 ? "go" : undefined);
    const result = { type: "function_call_output", call_id: `c${index}`, output: round.result ?? "ok" };
    return [
      ...(round.before ?? []),
      line("turn_context", { model }),
      ...(task === undefined
        ? []
        : [
            line("response_item", {
              type: "message",
              role: "user",
              content: [{ type: "input_text", text: task }],
            }),
          ]),
      line("event_msg", { type: "token_count", info: null }),
      line("response_item", { type: "function_call", name: "shell", arguments: "ls", call_id: `c${index}` }),
      count,
      line("response_item", result, rounds[index + 1]?.seconds ?? seconds + 10),
      count,
    ];
  });
  return [{ timestamp: at(0), type: "session_meta", payload: meta }, ...lines];
}

/** Analyses a folder that holds these files. A list is saved as JSON lines. */
export function analyzeFiles(
  files: Record<string, string | Buffer | readonly unknown[]>,
  options: AnalyzeOptions = {},
) {
  const saved = Object.entries(files).map(([name, content]) => [
    name,
    Array.isArray(content) ? jsonl(content) : content,
  ]);
  return analyzeLogs({ paths: [folderWith(Object.fromEntries(saved))], ...options });
}

export async function analyzeOne(content: string | Buffer | readonly unknown[], options?: AnalyzeOptions) {
  const analysis = await analyzeFiles({ log: content }, options);
  return { ...analysis, session: analysis.sessions[0] };
}

export const pluginPath = (history: string): string =>
  join(folderWith({ "plugin.mjs": `export default { history: ${history} };` }), "plugin.mjs");

/** A session whose user is away for ten minutes before each request, so that its five-minute cache never holds. */
export const pausedRounds = (count: number): Round[] =>
  steadyRounds(count).map((round, index) => ({ ...round, read: 0, seconds: 600 * index, task: "next" }));
