import { readFile } from "node:fs/promises";
import { fileProblem } from "../core/errors.ts";
import { parseJson } from "../core/parse-json.ts";
import { decodeText } from "../core/text.ts";
import { readChatMessages } from "./chat-messages.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { LogFile } from "./find-logs.ts";
import { MAX_LINE_MB, readLines } from "./lines.ts";
import type { LineFormat, LogSink, Stretch } from "./types.ts";

const LINE_FORMATS: readonly LineFormat[] = [claudeCode, codex];
const SNIFFED_LINES = 200;
const MAX_DOCUMENT_MB = 100;
const NO_LOG = "not a log of a known format";

export interface LogVisitor {
  stretch(stretch: Stretch, format: string): Promise<void>;
  progress(bytes: number): void;
}

export type LogResult =
  | { readonly format: string; readonly passedOver: ReadonlyMap<string, number> }
  | { readonly skipped: string };

/** Tells a line format by its first lines; "document" means that the file may be one JSON value. */
async function sniff({ path, bytes }: LogFile): Promise<LineFormat | "document" | "empty" | "other"> {
  let seen = 0;
  let startsAsJson = false;
  let bytesRead = 0;
  for await (const batch of readLines(path)) {
    for (const line of batch.lines) {
      if (seen++ === 0) startsAsJson = line === null || /^\s*[[{]/.test(line);
      const value = parseJson(line);
      const format = LINE_FORMATS.find(({ recognizes }) => recognizes(value));
      if (format) return format;
      if (seen >= SNIFFED_LINES) break;
    }
    bytesRead += batch.bytes;
    if (seen >= SNIFFED_LINES || (bytesRead > MAX_DOCUMENT_MB * 2 ** 20 && bytes > bytesRead)) break;
  }
  if (seen === 0 && bytesRead >= bytes) return "empty";
  return startsAsJson ? "document" : "other";
}

async function readByFormat(file: LogFile, visitor: LogVisitor): Promise<LogResult> {
  const format = await sniff(file);
  if (format === "empty") return { skipped: "empty file" };
  if (format === "other") return { skipped: NO_LOG };

  const passedOver = new Map<string, number>();
  const finished: Stretch[] = [];
  const sink: LogSink = {
    stretch: (stretch) => finished.push(stretch),
    passOver: (reason) => passedOver.set(reason, (passedOver.get(reason) ?? 0) + 1),
  };
  const drain = async (name: string): Promise<void> => {
    for (const stretch of finished.splice(0)) await visitor.stretch(stretch, name);
  };

  if (format === "document") {
    if (file.bytes > MAX_DOCUMENT_MB * 2 ** 20) {
      return {
        skipped: `not a log of JSON lines, and over the limit of ${MAX_DOCUMENT_MB} MB for one JSON document`,
      };
    }
    const document = parseJson(decodeText(await readFile(file.path))?.text ?? null);
    const name = readChatMessages(document, sink);
    if (!name) return { skipped: document === undefined ? `${NO_LOG}, or its JSON is cut short` : NO_LOG };
    await drain(name);
    return { format: name, passedOver };
  }

  const reader = format.open(sink);
  for await (const { lines, bytes } of readLines(file.path)) {
    for (const line of lines) {
      const value = parseJson(line);
      if (value === undefined)
        sink.passOver(line === null ? `line over ${MAX_LINE_MB} MB` : "broken or half-written line");
      else readGuarded(() => reader.read(value), sink);
    }
    await drain(format.name);
    visitor.progress(bytes);
  }
  reader.finish();
  await drain(format.name);
  return { format: format.name, passedOver };
}

/** JSON can be nested deeper than it can be written out again. */
function readGuarded(read: () => void, sink: LogSink): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    sink.passOver("unreadable line");
  }
}

/** Streams a file's stretches to the visitor, so that only one is in memory for each conversation. */
export async function readLog(file: LogFile, visitor: LogVisitor): Promise<LogResult> {
  try {
    return await readByFormat(file, visitor);
  } catch (error) {
    if (error instanceof RangeError) return { skipped: "its JSON is nested too deeply" };
    if (error instanceof Error && "syscall" in error) return { skipped: fileProblem(error) };
    throw error;
  }
}
