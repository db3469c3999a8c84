import { loadAgentFile } from "../agents/program/agent-file.ts";
import { hasBubblewrap } from "../agents/program/confine.ts";
import { locate, versionOf } from "../agents/program/installed.ts";
import { connect, LIVE_PROVIDERS, type LiveProvider, setupInstructions } from "../backends/connect.ts";
import { messageOf } from "../core/errors.ts";
import { repoOf } from "../repo/snapshot.ts";
import { BUILT_IN_PROGRAMS } from "../strategies/agent-names.ts";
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

/** The agent programs on PATH. One that is missing is no fault, so it is left out. */
async function findPrograms(): Promise<Diagnosis[]> {
  const found = BUILT_IN_PROGRAMS.map((name) => loadAgentFile(name)).filter((file) =>
    locate(file.start[0] ?? "", file),
  );
  const confinement = hasBubblewrap()
    ? "confined by bubblewrap"
    : "not confined, as bubblewrap is missing or cannot run";
  return Promise.all(
    found.map(async (file) => ({
      name: file.name,
      ok: true,
      detail: `version ${(await versionOf(file)) ?? "unknown"}; ${confinement}`,
    })),
  );
}

/** Tries the sandbox and each backend, and looks for agent programs. No prompt is sent: a backend is only asked for its models. */
export async function diagnose(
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
  const programs = findPrograms();
  const checks = await Promise.all([
    diagnosis("sandbox", probeSandbox, "Reinstall the package, with Node 20.12 or later."),
    ...providers.map((each) => diagnosis(each, () => probeBackend(each), setupInstructions(each))),
  ]);
  return [...checks, ...(await programs)];
}
