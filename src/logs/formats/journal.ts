import { dirname } from "node:path";
import { inputTokensOf } from "../../conversation/chat-tokens.ts";
import { followRequests, messagesOf } from "../../conversation/exchange.ts";
import { type Message, textOf, toolsAsMessages } from "../../conversation/messages.ts";
import { replyOf } from "../../conversation/reply.ts";
import { loadTokenizer, type Tokenizer } from "../../conversation/tokenizer.ts";
import { secondsAt } from "../../core/clock.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import type { Call } from "../../journal/events.ts";
import { isFields } from "./plain-fields.ts";
import type { LogFormat, LoggedRequest, LogSink, RecordedRun } from "./reader.ts";

function isReplyTo(call: Call, message: Message): boolean {
  const reply = replyOf(call);
  const id = reply?.calls?.[0]?.id;
  return id ? id === message.calls?.[0]?.id : !!reply && textOf(reply).trim() === textOf(message).trim();
}

/** An arm's own calls, or its helper's. A conversation lasts while each request holds the reply before it. */
function readThread(run: RecordedRun, thread: string, tokenizer: Tokenizer, sink: LogSink): void {
  const { header, attempt, arm } = run;
  const [, model, lifetime] = /^(.*?)(?::(5m|1h|24h))?$/i.exec(header.prices[0]?.name ?? "") ?? [];
  const follow = followRequests();
  let requests: LoggedRequest[] = [];
  let system = "";
  let previous: Call | undefined;
  const emit = (): void => {
    if (requests.length > 0) sink.conversation({ run, thread, system, requests });
    requests = [];
  };

  const answered = attempt.calls.filter((call) => call.arm === arm && call.outcome.kind === "reply");
  for (const [callIndex, call] of answered.entries()) {
    if (call.outcome.kind !== "reply" || (call.purpose === "step") !== (thread === "")) continue;
    const change = follow(call);
    const isAppended = change.removed.length === 0;
    // What came before the reply may have been rewritten. The request's size shows by how much.
    const replyAt = isAppended ? 0 : change.added.findLastIndex(({ role }) => role === "assistant");
    const reply = change.added[replyAt];
    let added = change.added.slice(replyAt);
    if (previous && reply?.role === "assistant" && (isAppended || isReplyTo(previous, reply))) {
      // The reply as the agent took it: each call has the id that its result names.
      const before = requests.pop() as LoggedRequest;
      requests.push({ ...before, outcome: { ...before.outcome, text: reply.content, calls: reply.calls } });
    } else {
      emit();
      const all = [...toolsAsMessages(call.tools), ...messagesOf(call)];
      system = all.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n");
      added = all.filter(({ role }) => role !== "system");
    }
    previous = call;
    const stepIndex = header.scenario.stepIds.indexOf(call.step);
    requests.push({
      ids: [[header.id, call.attempt, call.arm, call.step, call.index].join("\n")],
      model: model === OWN_PRICE ? (call.namedModel ?? header.prices[0]?.model) : model,
      hourLong: lifetime?.toLowerCase() === "1h",
      usage: undefined,
      atMs: (Date.parse(header.startedAt) || 0) + secondsAt(stepIndex, header.settings) * 1000,
      resumed: false,
      callIndex,
      added,
      outcome: { ...call.outcome, inputTokens: inputTokensOf(call, tokenizer) },
    });
  }
  emit();
}

async function readRun(path: string, sink: LogSink): Promise<void> {
  const { header, attempts } = (await import("../../journal/read.ts")).readJournal(dirname(path), path);
  const tokenizer = await loadTokenizer(header.settings.encoding);
  sink.describe({ id: header.id, project: header.scenario.name });
  for (const attempt of attempts) {
    for (const { name: arm } of header.strategies) {
      const run = {
        header,
        attempt,
        arm,
        label: attempts.length > 1 ? `${arm} trial ${attempt.trial}` : arm,
      };
      for (const thread of ["", "helper"]) readThread(run, thread, tokenizer, sink);
    }
  }
}

/** A run's own journal. Its reader checks the whole file, so the lines are not taken one by one. */
export const journal: LogFormat = {
  name: "journal",
  recognizes: (line) =>
    isFields(line) && line.type === "run" && typeof line.version === "number" && isFields(line.scenario),
  open: (sink, path) => ({ read() {}, finish: () => readRun(path, sink) }),
};
