import type { Request } from "../conversation/messages.ts";
import { fileProblem, InputError } from "../core/errors.ts";
import { decodeText } from "../core/file-text.ts";
import { parseJson } from "../core/parse-json.ts";
import { sum } from "../core/sum.ts";
import { claudeCode } from "./formats/claude-code.ts";
import { addCosts } from "./formats/plain-fields.ts";
import type {
  LimitReading,
  LogFacts,
  LogFormat,
  LoggedConversation,
  LogSink,
  RecordedCost,
  SideBill,
} from "./formats/reader.ts";
import { type Lines, MAX_LINE_MB, readChunks, readLines } from "./lines.ts";
import { exportSession, isStoredSession } from "./opencode-store.ts";

const SNIFFED_LINES = 200;
const MAX_DOCUMENT_MB = 100;
const NO_LOG = "not a log of a known format";
const CLOSING_BRACE = 0x7d;

export interface ReadLog extends LogFacts {
  readonly format: string;
  readonly conversations: readonly LoggedConversation[];
  readonly sideBills: readonly SideBill[];
  readonly limits: readonly LimitReading[];
  /** Each tool or server that was offered, with its text in the prompt. */
  readonly offered: ReadonlyMap<string, string>;
  readonly preamble: Request | undefined;
  readonly costs: ReadonlyMap<string, RecordedCost>;
  readonly passedOver: ReadonlyMap<string, number>;
}

export interface LogReading {
  /** False where only usage is wanted. The messages may then be left out. */
  readonly wantsText: boolean;
  /** Hears how much more text has been read. */
  readonly onBytes?: ((bytes: number) => void) | undefined;
}

/** `mayPass` marks a fault of the system, and not of the file's content. */
export type LogResult = ReadLog | { readonly skipped: string; readonly mayPass?: boolean };

/** That of the first value to have one. The other readers' schemas are slow to load, so they wait until needed. */
async function formatOf(values: readonly unknown[]): Promise<LogFormat | undefined> {
  for (const value of values) {
    if (claudeCode.recognizes(value)) return claudeCode;
    const format = (await import("./formats/others.ts")).OTHER_FORMATS.find(({ recognizes }) =>
      recognizes(value),
    );
    if (format) return format;
  }
  return undefined;
}

/** A reader, with the sink that gathers what it finds. */
function openReading(format: LogFormat, path: string, wantsText: boolean) {
  const passedOver = new Map<string, number>();
  const offered = new Map<string, string>();
  const sideBills: SideBill[] = [];
  const limits: LimitReading[] = [];
  const conversations: LoggedConversation[] = [];
  const costs = new Map<string, RecordedCost>();
  let preamble: Request | undefined;
  let [id, project, version, branch]: (string | undefined)[] = [];
  const sink: LogSink = {
    wantsText,
    conversation: (conversation) => conversations.push(conversation),
    bill: (bill) => sideBills.push(bill),
    limit: (reading) => limits.push(reading),
    offer: (name, text) => offered.set(name, text),
    preamble(request) {
      preamble ??= request;
    },
    cost(model, cost, isRunningTotal) {
      const earlier = isRunningTotal ? undefined : costs.get(model);
      costs.set(model, earlier ? addCosts(earlier, cost) : cost);
    },
    passOver: (reason) => passedOver.set(reason, (passedOver.get(reason) ?? 0) + 1),
    describe(facts) {
      // A resumed log opens with lines of its original, and an agent moves about inside its project.
      id = facts.id ?? id;
      project ??= facts.project;
      version = facts.version ?? version;
      branch ||= facts.branch;
    },
  };
  const reader = format.open(sink, path);
  const mark = wantsText ? undefined : format.bearsUsage;

  function read(value: unknown): void {
    try {
      reader.read(value);
    } catch (error) {
      // JSON can be nested deeper than it can be written out again.
      if (!(error instanceof RangeError)) throw error;
      sink.passOver("unreadable line");
    }
  }

  function readLine(line: Buffer | null): void {
    if (mark && line?.at(-1) === CLOSING_BRACE && !mark.test(line.toString("latin1"))) return;
    const short = line && format.shorten?.(line);
    const text = short ?? line?.toString() ?? null;
    let value = parseJson(text);
    if (short && value === undefined) value = parseJson(String(line));
    if (value !== undefined) read(value);
    else if (text === null) sink.passOver(`line over ${MAX_LINE_MB} MB`);
    else if (/\S/.test(text)) sink.passOver("broken or half-written line");
  }

  async function finish(): Promise<ReadLog> {
    await reader.finish?.();
    return {
      format: format.name,
      id,
      project,
      version,
      branch,
      conversations,
      sideBills,
      limits,
      offered,
      preamble,
      costs,
      passedOver,
    };
  }

  return { read, readLine, finish };
}

async function readDocument(path: string, wantsText: boolean): Promise<LogResult> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const data of readChunks(path)) {
    length += data.length;
    if (length > MAX_DOCUMENT_MB * 2 ** 20)
      return {
        skipped: `not a log of JSON lines, and over the limit of ${MAX_DOCUMENT_MB} MB for one JSON document`,
      };
    chunks.push(data);
  }
  const document = parseJson(decodeText(Buffer.concat(chunks))?.text ?? null);
  const whole = await formatOf([document]);
  const values = whole || !Array.isArray(document) ? [document] : document;
  const format = whole ?? (await formatOf(values.slice(0, SNIFFED_LINES)));
  if (!format)
    return { skipped: document === undefined ? `${NO_LOG}, or its JSON is broken or cut short` : NO_LOG };
  const reading = openReading(format, path, wantsText);
  for (const value of values) reading.read(value);
  return reading.finish();
}

/** The first lines tell a format of JSON lines. A file that has none, but starts as JSON, may be one document. */
async function readByFormat(path: string, { wantsText, onBytes }: LogReading): Promise<LogResult> {
  const unread: Lines[] = [];
  let reading: ReturnType<typeof openReading> | undefined;
  let opening: string | undefined;
  let seen = 0;
  sniffing: for await (const batch of readLines(path)) {
    unread.push(batch);
    for (const line of reading ? [] : batch) {
      const text = line?.toString().trim() ?? "{";
      if (text === "") continue;
      opening ??= text;
      if (/^(\[\s*([{]|$)|\{$)/.test(opening) || ++seen > SNIFFED_LINES) break sniffing;
      const format = await formatOf([parseJson(text)]);
      reading = format && openReading(format, path, wantsText);
      if (reading) break;
    }
    if (!reading) continue;
    for (const lines of unread.splice(0)) {
      for (const line of lines) reading.readLine(line);
      onBytes?.(sum(lines, (line) => line?.length ?? 0));
    }
  }
  if (reading) return reading.finish();
  if (opening === undefined) return { skipped: "empty file" };
  return /^[[{]/.test(opening) ? readDocument(path, wantsText) : { skipped: NO_LOG };
}

async function readStored(path: string, wantsText: boolean): Promise<LogResult> {
  const reading = openReading((await import("./formats/opencode.ts")).opencode, path, wantsText);
  reading.read(await exportSession(path));
  return reading.finish();
}

export async function readLog(path: string, reading: LogReading): Promise<LogResult> {
  try {
    if (isStoredSession(path)) return await readStored(path, reading.wantsText);
    return await readByFormat(path, reading);
  } catch (error) {
    if (error instanceof RangeError) return { skipped: "its JSON is nested too deeply" };
    if (error instanceof InputError)
      return { skipped: error.message, ...(isStoredSession(path) && { mayPass: true }) };
    if (error instanceof Error && "syscall" in error) return { skipped: fileProblem(error), mayPass: true };
    throw error;
  }
}
