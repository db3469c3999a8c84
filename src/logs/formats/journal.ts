import { dirname } from "node:path";
import { z } from "zod";
import { inputTokensOf } from "../../conversation/chat-tokens.ts";
import { followRequests, messagesOf } from "../../conversation/exchange.ts";
import { textOf, toolsAsMessages } from "../../conversation/messages.ts";
import { asMessage } from "../../conversation/reply.ts";
import { loadTokenizer, type Tokenizer } from "../../conversation/tokenizer.ts";
import type { Call, Header } from "../../journal/events.ts";
import type { LogFormat, LoggedRequest, LogSink } from "./reader.ts";

export const JOURNAL_FORMAT = "journal";

/** One arm's calls in one trial, counted as the run counted them: locally, at its first price, on its declared clock. */
function readCalls(
  calls: readonly Call[],
  header: Header,
  session: string,
  thread: string,
  tokenizer: Tokenizer,
  sink: LogSink,
): void {
  const [, model, lifetime] = /^(.*?)(?::(5m|1h|24h))?$/i.exec(header.prices[0]?.name ?? "") ?? [];
  const follow = followRequests();
  let requests: LoggedRequest[] = [];
  let system = "";
  const emit = (): void => {
    if (requests.length > 0) sink.conversation({ session, thread, system, requests });
    requests = [];
  };

  for (const call of calls) {
    if (call.outcome.kind !== "reply") continue;
    const change = follow(call);
    const goesOn =
      requests.length > 0 && change.removed.length === 0 && change.added[0]?.role === "assistant";
    let { added } = change;
    if (goesOn) {
      // The reply as the agent took it: each call has the id that its result names.
      const before = requests.pop() as LoggedRequest;
      requests.push({
        ...before,
        outcome: { ...before.outcome, text: added[0]?.content ?? "", calls: added[0]?.calls },
      });
    } else {
      emit();
      const all = [...toolsAsMessages(call.tools), ...messagesOf(call)];
      system = all.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n");
      added = all.filter(({ role }) => role !== "system");
    }
    const stepIndex = header.scenario.stepIds.indexOf(call.step);
    requests.push({
      ids: [[header.id, call.attempt, call.arm, call.step, call.index].join("\n")],
      model,
      hourLong: lifetime?.toLowerCase() === "1h",
      usage: undefined,
      atMs: (Date.parse(header.startedAt) || 0) + stepIndex * header.settings.thinkTimeSeconds * 1000,
      resumed: false,
      kept: 0,
      added,
      outcome: {
        ...call.outcome,
        inputTokens: inputTokensOf(call, tokenizer),
        outputTokens: call.outcome.outputTokens || tokenizer.count(textOf(asMessage(call.outcome))),
      },
    });
  }
  emit();
}

async function readRun(path: string, sink: LogSink): Promise<void> {
  const { header, attempts } = (await import("../../journal/read.ts")).readJournal(dirname(path), path);
  const tokenizer = await loadTokenizer(header.settings.encoding);
  sink.describe({ id: header.id, project: header.scenario.name });
  for (const { trial, calls } of attempts) {
    for (const { name } of header.strategies) {
      const session = attempts.length > 1 ? `${name} trial ${trial}` : name;
      for (const thread of ["", "helper"]) {
        const own = calls.filter(
          ({ arm, purpose }) => arm === name && (purpose === "step") === (thread === ""),
        );
        readCalls(own, header, session, thread, tokenizer, sink);
      }
    }
  }
}

const signature = z.object({ type: z.literal("run"), version: z.number(), scenario: z.object({}) });

/** A run's own journal. Its reader checks the whole file, so the lines are not taken one by one. */
export const journal: LogFormat = {
  name: JOURNAL_FORMAT,
  recognizes: (line) => signature.safeParse(line).success,
  open: (sink, path) => ({ read() {}, finish: () => readRun(path, sink) }),
};
