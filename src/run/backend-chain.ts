import { apiName } from "../accounting/prices/model-names.ts";
import {
  connect,
  endpointOf,
  LIVE_PROVIDERS,
  type LiveProvider,
  setupInstructions,
} from "../backends/connect.ts";
import { isMaker, MAKERS, PROVIDERS } from "../backends/providers.ts";
import { BackendError } from "../backends/types.ts";
import { InputError, StoppedError } from "../core/errors.ts";
import { liveResponder, type Responder, replayResponder } from "../gateway/responder.ts";
import { lastBackend } from "../journal/record.ts";
import { offlineResponder } from "./offline/responder.ts";
import type { Host, RunOptions } from "./options.ts";
import { pricesOfRun } from "./paying.ts";
import type { Setup } from "./setup.ts";

const AUTO_ORDER: readonly LiveProvider[] = ["groq", "gemini", "ollama"];
/** A program's first request alone can be over Ollama's usual window. */
const OLLAMA_WINDOW_FOR_PROGRAMS = 65_536;

export interface BackendChain {
  readonly first: Responder;
  /** The next backend that works, after one is lost. Never the offline demo. */
  next(): Promise<Responder | undefined>;
}

const isLive = (name: string): name is LiveProvider => (LIVE_PROVIDERS as readonly string[]).includes(name);

export function parseProviders(text: string): { live: readonly LiveProvider[]; endsOffline: boolean } {
  if (text === "auto") return { live: AUTO_ORDER, endsOffline: true };
  if (text === "replay") return { live: [], endsOffline: false };
  if (isMaker(text)) return { live: [text], endsOffline: false };
  const names = text.split(",").map((name) => name.trim());
  const paid = names.find(isMaker);
  if (paid)
    throw new InputError(
      `${paid} costs money, so it stands in no chain. Give --provider ${paid} alone, with --max-usd.`,
    );
  const endsOffline = names.at(-1) === "offline";
  const live = endsOffline ? names.slice(0, -1) : names;
  if (live.every(isLive)) return { live: [...new Set(live)], endsOffline };
  throw new InputError(
    `--provider cannot use "${live.find((name) => !isLive(name))}" there. Give auto, offline, replay, ${MAKERS.join(", ")}, or one or more of ` +
      `${LIVE_PROVIDERS.join(", ")}, separated by commas; offline may come last.`,
  );
}

export async function openBackendChain(setup: Setup, options: RunOptions, host: Host): Promise<BackendChain> {
  const { requested, settings, scenario, resumed, replayed } = setup;
  const alone = (first: Responder): BackendChain => ({ first, next: async () => undefined });
  const offline = alone(offlineResponder(setup, host.notify));
  const { live, endsOffline } = parseProviders(requested.provider);
  const previous = resumed && lastBackend(resumed);
  if (replayed) return alone(replayResponder(replayed));
  if (live.length === 0 || previous?.provider === "offline") return offline;

  const isAuto = requested.provider === "auto";
  const staysLocal = isAuto && !scenario.builtIn;
  const isInPlay = (provider: LiveProvider): boolean => {
    const variable = PROVIDERS[provider].keyVariable;
    return !isAuto || !variable || (!staysLocal && Boolean(host.env[variable]));
  };
  // --model and --base-url are meant for the first provider that the user has set up.
  const addressee = live.find(isInPlay);
  const recorded = resumed
    ? [resumed.header.firstBackend, ...resumed.attempts.map(({ backend }) => backend)]
    : [];

  // Where every arm names a model, the provider's default is never called, and need not be there.
  const namesAll = setup.strategies.every(({ model }) => model);
  const named = requested.model ?? (namesAll ? setup.strategies[0]?.model : undefined);
  const runModel = named && apiName(named);

  async function open(provider: LiveProvider): Promise<Responder> {
    const own = provider === addressee;
    const known = recorded.find((backend) => backend.provider === provider);
    const isForPrograms = provider === "ollama" && setup.programs.size > 0;
    const roomy = isForPrograms ? (known?.contextWindow ?? OLLAMA_WINDOW_FOR_PROGRAMS) : undefined;
    const connection = {
      ...host,
      model: known?.model ?? (own ? runModel : undefined),
      armModels: setup.strategies.flatMap(({ model }) => (model ? apiName(model) : [])),
      helperModel: known?.helperModel ?? (own ? settings.helperModel : undefined),
      baseUrl: own ? (options.baseUrl ?? requested.baseUrl) : undefined,
      apiKeyEnv: requested.apiKeyEnv,
      contextWindow: settings.contextWindow ?? roomy,
      timeoutSeconds: options.requestTimeout,
      pull: options.pull,
    };
    const isLocal = [connection.model, ...connection.armModels].every(
      (model) => endpointOf(provider, { ...connection, model }).onThisMachine,
    );
    if (staysLocal && (provider !== "ollama" || !isLocal)) {
      throw new BackendError(
        `auto keeps your own scenario on this machine. To send it there, give --provider ${provider}.`,
      );
    }
    const responder = liveResponder(await connect(provider, connection), connection.helperModel);
    if (setup.tariffs) pricesOfRun(setup, responder.backend, setup.tariffs);
    return responder;
  }

  // A resumed run goes on where it was, so that no finished call is repeated.
  const waiting = live.toSorted(
    (a, b) => Number(b === previous?.provider) - Number(a === previous?.provider),
  );
  const refusals: string[] = [];
  async function next(): Promise<Responder | undefined> {
    for (let provider = waiting.shift(); provider; provider = waiting.shift()) {
      try {
        return await open(provider);
      } catch (error) {
        if (!(error instanceof BackendError)) throw error;
        refusals.push(`Cannot use ${provider}: ${error.message}`);
        if (live.length > 1 || endsOffline) host.notify(`Skipping ${provider}: ${error.message}`);
      }
    }
    return undefined;
  }

  const first = await next();
  if (first) return { first, next };
  const instructions = live.map(setupInstructions).join("\n\n");
  if (!endsOffline || resumed) {
    throw new StoppedError(
      `${live.length === 1 ? refusals[0] : "No backend is available."}\n\n${instructions}`,
    );
  }
  host.notify(
    `\nNo backend is available. To measure a model, set one up:\n\n${instructions}\n\nRunning the offline demo.\n`,
  );
  return offline;
}
