import type { Agent } from "../agents/agent.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Secrets } from "../repo/secrets.ts";

/**
 * Keeps a repo's secrets from the model. A built-in agent works on masked files, so its replies stay masked. A program
 * works on real ones, so what it sends is searched, and a reply gets the values back before it can reach the disk.
 */
function maskingGateway(gateway: Gateway, secrets: Secrets, isProgram: boolean): Gateway {
  return {
    ...gateway,
    async call(request, purpose) {
      if (isProgram) for (const { content } of request.messages) secrets.hide(content);
      const exchange = await gateway.call(secrets.masked(request), purpose);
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
