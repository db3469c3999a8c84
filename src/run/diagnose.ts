import { connect, LIVE_PROVIDERS, type LiveProvider, setupInstructions } from "../backends/connect.ts";
import { messageOf } from "../core/errors.ts";
import { repoOf } from "../repo/snapshot.ts";
import { startSandbox } from "../workspace/sandbox/sandbox.ts";
import { parseProviders } from "./backend-chain.ts";
import type { Host, RunOptions } from "./options.ts";

export interface Diagnosis {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
  readonly fix?: string;
}

async function diagnosis(name: string, probe: () => Promise<string>, fix: string): Promise<Diagnosis> {
  try {
    return { name, ok: true, detail: await probe() };
  } catch (error) {
    return { name, ok: false, detail: messageOf(error), fix };
  }
}

async function probeSandbox(): Promise<string> {
  const sandbox = startSandbox();
  try {
    const { passed, reason, output } = await sandbox.runPython(
      "import sys; print(sys.version.split()[0])",
      repoOf([]),
      30,
    );
    if (!passed) throw new Error(reason);
    return `runs Python ${output.trim()}, on Node ${process.versions.node}`;
  } finally {
    await sandbox.close();
  }
}

/** Tries the sandbox and each backend. No prompt is sent: a backend is only asked for its models. */
export function diagnose(
  options: Pick<RunOptions, "provider" | "model" | "baseUrl" | "apiKeyEnv">,
  host: Host,
): Promise<Diagnosis[]> {
  const { provider, model, baseUrl, apiKeyEnv } = options;
  const providers = provider === undefined ? LIVE_PROVIDERS : parseProviders(provider).live;
  const addressee = provider !== undefined ? providers[0] : baseUrl ? "openai-compatible" : "ollama";
  const probeBackend = async (each: LiveProvider): Promise<string> => {
    const backend = await connect(each, {
      ...host,
      notify() {},
      needsModelList: true,
      apiKeyEnv,
      ...(each === addressee ? { model, baseUrl } : {}),
    });
    return `ready, with ${backend.model}${backend.contextWindow ? ` and a window of ${backend.contextWindow} tokens` : ""}`;
  };
  return Promise.all([
    diagnosis("sandbox", probeSandbox, "Reinstall the package, with Node 20.12 or later."),
    ...providers.map((each) => diagnosis(each, () => probeBackend(each), setupInstructions(each))),
  ]);
}
