import { termsOf } from "../conversation/cost-terms.ts";
import type { Outcome } from "../conversation/exchange.ts";
import { ignoresTemperature } from "../core/sampling.ts";
import { oneLine } from "../core/text.ts";
import { Fault, type FaultKind } from "../wire/fault.ts";
import { scrubReply } from "../wire/scrub.ts";
import { PassedBack } from "../wire/verbatim.ts";
import { createAdapter } from "./adapt.ts";
import { cleanReply } from "./clean-reply.ts";
import type { Endpoint } from "./endpoint.ts";
import { metered } from "./metered.ts";
import { passOn } from "./pass-on.ts";
import {
  type ConnectOptions,
  type Driver,
  isMaker,
  type LiveProvider,
  type OfferedModel,
  PROVIDERS,
} from "./providers.ts";
import { createBudgetFitter } from "./reply-budget.ts";
import { createRetrier } from "./retry.ts";
import { withOneSystemMessage } from "./roles.ts";
import { createTransport, type Transport } from "./transport.ts";
import { type Backend, BackendError, type ChatRequest, type Meter } from "./types.ts";

type DriverModule = { createDriver(transport: Transport, options: ConnectOptions): Driver };

const DRIVERS: Readonly<Record<LiveProvider, () => Promise<DriverModule>>> = {
  groq: () => import("./groq.ts"),
  gemini: () => import("./gemini.ts"),
  ollama: () => import("./ollama.ts"),
  "openai-compatible": () => import("./openai-compatible.ts"),
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./openai.ts"),
};

const TOOLS_REMEDY =
  "Choose a model that can call tools with --model, turn tool calling on in the server (llama.cpp: --jinja; " +
  "vLLM: --enable-auto-tool-choice), or give --agent one-shot.";

const MAKER_REMEDIES: Partial<Record<FaultKind, string>> = {
  quota:
    "The account has no credit left, or has reached its spending limit. Add credit or raise the limit in its billing settings.",
  "rate-limit": "The account's rate limit was reached. Continue later, with a lower --concurrency.",
  outage: "The API is overloaded or failing. Continue later.",
};

const MAX_LISTED_MODELS = 60;
/** Node's timers overflow at about 24 days, and then fire at once. */
const MAX_TIMEOUT_SECONDS = 2_000_000;

interface Connection {
  readonly provider: LiveProvider;
  readonly endpoint: Endpoint;
  readonly options: ConnectOptions;
  readonly driver: Driver;
  readonly offered: readonly OfferedModel[] | undefined;
}

export async function openBackend(
  provider: LiveProvider,
  endpoint: Endpoint,
  options: ConnectOptions,
): Promise<Backend> {
  const timeoutSeconds = Math.min(
    options.timeoutSeconds ?? PROVIDERS[provider].timeoutSeconds,
    MAX_TIMEOUT_SECONDS,
  );
  const transport = createTransport(endpoint, Math.ceil(timeoutSeconds * 1000));
  const driver = (await DRIVERS[provider]()).createDriver(transport, options);
  try {
    return await readyBackend({ provider, endpoint, options, driver, offered: await driver.listModels() });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw loss(error, error.kind === "key" ? keyRemedy(provider, options) : serverRemedy(provider));
  }
}

async function readyBackend(connection: Connection): Promise<Backend> {
  const { provider, options } = connection;
  if (options.needsModelList && !connection.offered) {
    throw new BackendError(`Something answers there, but it lists no models. ${serverRemedy(provider)}`);
  }
  const model = options.model ?? PROVIDERS[provider].defaultModel ?? onlyModel(connection);
  const ready = new Map<string, ReadyModel>();
  const { helperModel = model, armModels = [] } = options;
  for (const name of new Set([model, helperModel, ...armModels])) {
    const flag = name === model ? "--model" : name === helperModel ? "--helper-model" : "model=";
    ready.set(name, await readyModel(connection, name, flag));
  }
  const adapt = createAdapter(options.notify);
  const fitBudget = createBudgetFitter(options.notify);
  const retry = createRetrier(provider, options);
  return {
    provider,
    model,
    contextWindow: ready.get(model)?.contextWindow,
    route: connection.driver.route,
    async chat(request, { meter, verbatim } = {}) {
      const { contextWindow, ignored = [] } = ready.get(request.model) ?? ready.get(model) ?? {};
      try {
        const prepared = verbatim && connection.driver.prepare?.(verbatim, request);
        if (prepared) {
          const result = await retry(() =>
            passOn(
              (sink) =>
                metered(
                  meter,
                  () => prepared.terms,
                  () => prepared.send(sink),
                ),
              verbatim.sink,
            ),
          );
          if (!(result instanceof Fault))
            return result.kind === "reply"
              ? cleanReply(result, request, connection.endpoint.secrets)
              : result;
          options.notify(`${provider}: ${result.message} - passed on to the program`);
          throw new PassedBack(
            `${provider} cannot be used: ${loss(result, remedy(connection, result, request)).message}`,
          );
        }
        const { result, notes } = await retry(() =>
          adapt({ ...request, messages: withOneSystemMessage(request.messages) }, (adapted) =>
            fitBudget(adapted, (fitted) => attempt(connection, fitted, contextWindow, meter)),
          ),
        );
        if (result.kind !== "reply") return result;
        const all = [...notes, ...(result.notes ?? []), ...ignored];
        return all.length > 0 ? { ...result, notes: all } : result;
      } catch (error) {
        throw error instanceof Fault ? loss(error, remedy(connection, error, request)) : error;
      }
    },
  };
}

function onlyModel(connection: Connection): string {
  // A server without a list usually has one model, and takes any name for it.
  if (!connection.offered) return "default";
  const [first, ...others] = connection.offered;
  if (first && others.length === 0) return first.name;
  throw new BackendError(`Name a model with --model. ${onOffer(connection)}`);
}

interface ReadyModel {
  readonly contextWindow: number | undefined;
  /** A sentence for each setting that the model ignores. */
  readonly ignored: readonly string[];
}

/** Makes sure that the model is there. */
async function readyModel(connection: Connection, name: string, flag: string): Promise<ReadyModel> {
  const { provider, driver, offered, options } = connection;
  const listed: OfferedModel | undefined = offered ? offered.find((model) => model.name === name) : { name };
  const found = driver.findModel ? await driver.findModel(name, offered) : listed;
  if (!found) {
    const problem =
      provider === "ollama"
        ? `is not installed. Add --pull, run "ollama pull ${name}", or choose`
        : "is unknown or retired. Choose";
    throw new BackendError(`The model ${name} ${problem} another with ${flag}. ${onOffer(connection)}`);
  }
  const ignored = ["temperature", "seed"]
    .filter((parameter) => found.parameters?.includes(parameter) === false)
    .map(
      (parameter) => `The server says that ${name} ignores ${parameter}, so --${parameter} had no effect.`,
    );
  if (ignoresTemperature(name) && found.parameters?.includes("temperature") !== false)
    ignored.push(`${name} ignores temperature, so --temperature had no effect, and the run may not repeat.`);
  const wanted = options.contextWindow ?? PROVIDERS[provider].defaultContextWindow;
  if (wanted === undefined || !found.contextLength || wanted <= found.contextLength)
    return { contextWindow: wanted, ignored };
  options.notify(
    `${provider}: the context window is ${found.contextLength} tokens, not ${wanted}: ${name} allows no more.`,
  );
  return { contextWindow: found.contextLength, ignored };
}

async function attempt(
  { provider, driver, endpoint, options }: Connection,
  request: ChatRequest,
  contextWindow: number | undefined,
  meter: Meter | undefined,
): Promise<Outcome> {
  const { model, messages, tools, maxOutputTokens } = request;
  let minutes = 0;
  const reminder = setInterval(() => {
    options.notify(`${provider}: no reply yet after ${++minutes} min; still waiting (see --request-timeout)`);
  }, 60_000);
  try {
    const outcome = await metered(
      meter,
      () => termsOf({ messages, tools }, model, maxOutputTokens),
      () => driver.chat(request, contextWindow),
    );
    return outcome.kind === "reply" ? cleanReply(outcome, request, endpoint.secrets) : outcome;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (error.kind !== "bad-generation") throw error;
    return { kind: "reply", text: scrubReply(error.generated ?? "", endpoint.secrets), finish: "aborted" };
  } finally {
    clearInterval(reminder);
  }
}

function loss({ message }: Fault, fix: string): BackendError {
  return new BackendError(`${message}${/[.!?…]$/.test(message) ? "" : "."} ${fix}`);
}

function remedy(connection: Connection, { kind, complaint = "" }: Fault, { tools }: ChatRequest): string {
  const forMaker = isMaker(connection.provider) && MAKER_REMEDIES[kind];
  if (forMaker) return forMaker;
  switch (kind) {
    case "key":
      return keyRemedy(connection.provider, connection.options);
    case "quota":
      return "The quota is used up. Continue once it resets, or use another provider.";
    case "rate-limit":
      return "Continue later, or use another provider.";
    case "timeout":
      return "If the model is only slow, raise --request-timeout.";
    case "not-found":
      return `Check --model and --base-url. ${onOffer(connection)}`.trim();
    case "no-tools":
      return TOOLS_REMEDY;
    case "refused":
      if (/\bmax_\w*tokens\b|maxOutputTokens/.test(complaint))
        return "Give a --max-output-tokens that the server allows.";
      return `Check --base-url and the settings that the server names.${tools ? ` If it refused the tools: ${TOOLS_REMEDY}` : ""}`;
    default:
      return serverRemedy(connection.provider);
  }
}

function keyRemedy(provider: LiveProvider, { apiKeyEnv }: ConnectOptions): string {
  if (provider === "ollama")
    return 'Check the credentials in the address; for a cloud model, run "ollama signin".';
  const variable = PROVIDERS[provider].keyVariable ?? apiKeyEnv;
  return variable
    ? `Check the key in ${variable}.`
    : "Name the variable that holds the key with --api-key-env.";
}

function serverRemedy(provider: LiveProvider): string {
  if (provider === "ollama") return 'Check that "ollama serve" is running there.';
  return provider === "openai-compatible"
    ? "Check the server and --base-url."
    : "Check the network, or try later.";
}

function onOffer({ offered, endpoint }: Connection): string {
  if (!offered) return "";
  if (offered.length === 0) return "The server has no models.";
  const names = offered
    .slice(0, MAX_LISTED_MODELS)
    .map(({ name }) => oneLine(scrubReply(name, endpoint.secrets), 120));
  const rest = offered.length - names.length;
  return `Models on offer: ${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}
