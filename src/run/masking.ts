import type { Agent } from "../agents/agent.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Secrets } from "../repo/secrets.ts";
import type { ReplySink, Verbatim } from "../wire/verbatim.ts";
import { withTextsChanged } from "../wire/whole-deltas.ts";

/** A mask in a reply may come in pieces, so the reply to a request that holds one is kept back until `flush`. */
function maskedVerbatim(verbatim: Verbatim, secrets: Secrets): { verbatim: Verbatim; flush(): void } {
  const body = secrets.masked(verbatim.body);
  if (secrets.restored(body) === body) return { verbatim, flush() {} };
  const { sink } = verbatim;
  let [opening, text, wasDropped]: [Parameters<ReplySink["start"]> | undefined, string, boolean] = [
    undefined,
    "",
    false,
  ];
  const keeping: ReplySink = {
    finish: sink.finish,
    start(...given) {
      opening = given;
    },
    write(part) {
      text += part;
    },
    drop() {
      wasDropped = true;
    },
  };
  return {
    verbatim: { ...verbatim, body, sink: keeping },
    flush() {
      if (!opening) return;
      sink.start(...opening);
      sink.write(withTextsChanged(text, secrets.restored));
      if (wasDropped) sink.drop();
    },
  };
}

/**
 * Keeps a repo's secrets from the model. A built-in agent works on masked files, so its replies stay masked. A program
 * works on real ones, so what it sends is searched, and a reply gets the values back before it can reach the disk.
 */
function maskingGateway(gateway: Gateway, secrets: Secrets, isProgram: boolean): Gateway {
  return {
    ...gateway,
    async call(request, purpose, verbatim) {
      if (isProgram) for (const { content } of request.messages) secrets.hide(content);
      const masked = verbatim && maskedVerbatim(verbatim, secrets);
      const exchange = await gateway
        .call(secrets.masked(request), purpose, masked?.verbatim)
        .finally(masked?.flush);
      const { outcome } = exchange;
      if (outcome.kind === "reply")
        for (const text of [outcome.text, ...(outcome.calls ?? []).map((call) => call.arguments)])
          secrets.admit(text);
      const given = isProgram && purpose === "step" ? secrets.restored(outcome) : secrets.masked(outcome);
      return given === outcome ? exchange : { ...exchange, outcome: given };
    },
    toolResult: (position, name, run) =>
      gateway.toolResult(position, name, async () => secrets.hide(await run())),
  };
}

export function keepingSecrets(agent: Agent, secrets: Secrets, isProgram: boolean): Agent {
  return {
    ...agent,
    work: (task, workspace, gateway) =>
      agent.work(task, workspace, maskingGateway(gateway, secrets, isProgram)),
  };
}
