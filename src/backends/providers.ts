import type { Terms } from "../conversation/cost-terms.ts";
import type { Outcome, Reply } from "../conversation/exchange.ts";
import type { MakerRoute, ReplySink, Verbatim } from "../wire/verbatim.ts";
import type { ChatRequest } from "./types.ts";

export const LIVE_PROVIDERS = ["groq", "gemini", "ollama", "openai-compatible"] as const;
/** The makers' own APIs. They cost money, so each is used only alone, by name and under a cap. */
export const MAKERS = ["anthropic", "openai"] as const;
export type LiveProvider = (typeof LIVE_PROVIDERS | typeof MAKERS)[number];

export const isMaker = (provider: string): provider is (typeof MAKERS)[number] =>
  (MAKERS as readonly string[]).includes(provider);

export interface ConnectOptions {
  readonly model?: string;
  readonly helperModel?: string;
  /** Those that single arms run on. */
  readonly armModels?: readonly string[];
  readonly baseUrl?: string;
  /** The variable that holds the key of an openai-compatible server. No other provider is sent that key. */
  readonly apiKeyEnv?: string;
  readonly contextWindow?: number;
  /** Fetch Ollama models that are missing. */
  readonly pull?: boolean;
  /** Refuse a server that lists no models, instead of leaving the first chat call to decide. */
  readonly needsModelList?: boolean;
  /** How long one request may take. */
  readonly timeoutSeconds?: number;
  readonly env: Readonly<Record<string, string | undefined>>;
  notify(line: string): void;
  progress(label: string): { update(done: number, total: number): void; finish(): void };
  /** Replaces the wait between retries, for tests. */
  sleep?(ms: number): Promise<void>;
}

export interface OfferedModel {
  readonly name: string;
  readonly contextLength?: number;
  /** The request parameters that it heeds, where the server says. */
  readonly parameters?: readonly string[];
}

/** What one provider's file supplies. Choosing models, retrying and hiding keys happen around it. */
export interface Driver {
  /** Undefined where the server has no list. */
  listModels(): Promise<readonly OfferedModel[] | undefined>;
  /** Readies a model, or gives undefined if it is missing. Without this, the list alone decides. */
  findModel?(name: string, offered: readonly OfferedModel[] | undefined): Promise<OfferedModel | undefined>;
  /** One attempt. Rejects with a `Fault`. */
  chat(request: ChatRequest, contextWindow: number | undefined): Promise<Outcome>;
  /** The route on which it takes a program's request as it came. */
  readonly route?: MakerRoute;
  /** Readies such a request. `send` is one attempt, and rejects with a `Fault`. */
  prepare?(
    verbatim: Verbatim,
    request: ChatRequest,
  ): { readonly terms: Terms; send(sink: ReplySink): Promise<Reply> };
}

interface Provider {
  readonly defaultModel?: string;
  readonly defaultUrl?: string;
  readonly defaultContextWindow?: number;
  readonly urlVariable?: string;
  readonly keyVariable?: string;
  /** The end of a pasted URL that the client adds again. */
  readonly routeSuffix: RegExp;
  readonly timeoutSeconds: number;
  readonly setup: readonly string[];
}

/** On a CPU, reading a full window and writing the reply can take over ten minutes. */
const SELF_HOSTED_TIMEOUT_SECONDS = 900;
/** As in the makers' own SDKs. */
const MAKER_TIMEOUT_SECONDS = 600;

export const PROVIDERS: Readonly<Record<LiveProvider, Provider>> = {
  groq: {
    defaultModel: "openai/gpt-oss-120b",
    defaultUrl: "https://api.groq.com",
    urlVariable: "GROQ_BASE_URL",
    keyVariable: "GROQ_API_KEY",
    routeSuffix: /\/openai(\/v1)?$/,
    timeoutSeconds: 60,
    setup: [
      "Groq (hosted, free tier):",
      "  Create a key at https://console.groq.com/keys",
      "  Set GROQ_API_KEY, in the environment or in a .env file",
    ],
  },
  gemini: {
    defaultModel: "gemini-3.5-flash-lite",
    defaultUrl: "https://generativelanguage.googleapis.com",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    keyVariable: "GEMINI_API_KEY",
    routeSuffix: /\/v1beta$/,
    timeoutSeconds: 90,
    setup: [
      "Gemini (hosted; on the free tier Google may use and review your prompts):",
      "  Create a key at https://aistudio.google.com/apikey",
      "  Set GEMINI_API_KEY, in the environment or in a .env file",
    ],
  },
  ollama: {
    defaultModel: "qwen2.5-coder:3b",
    defaultUrl: "http://127.0.0.1:11434",
    defaultContextWindow: 16_384,
    urlVariable: "OLLAMA_HOST",
    routeSuffix: /\/(api|v1)$/,
    timeoutSeconds: SELF_HOSTED_TIMEOUT_SECONDS,
    setup: [
      "Ollama (on this machine, no key):",
      "  Install it from https://ollama.com/download and start it: ollama serve",
      "  Fetch the model: ollama pull qwen2.5-coder:3b (or add --pull)",
      "  If it listens elsewhere, set OLLAMA_HOST or --base-url",
    ],
  },
  "openai-compatible": {
    routeSuffix: /\/chat\/completions$/,
    timeoutSeconds: SELF_HOSTED_TIMEOUT_SECONDS,
    setup: [
      "An OpenAI-compatible server (vLLM, llama.cpp, LM Studio):",
      "  Start it, then add --provider openai-compatible --base-url http://127.0.0.1:8080/v1",
      "  Add --model NAME if it serves several, and --api-key-env VARIABLE if it needs a key",
    ],
  },
  anthropic: {
    defaultModel: "claude-opus-5-6",
    defaultUrl: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    routeSuffix: /\/v1(\/messages)?$/,
    timeoutSeconds: MAKER_TIMEOUT_SECONDS,
    setup: [
      "Anthropic (hosted, billed to your account; a subscription's login does not work):",
      "  Create a key at https://console.anthropic.com/settings/keys",
      "  Set ANTHROPIC_API_KEY, in the environment or in a .env file",
    ],
  },
  openai: {
    defaultModel: "gpt-6.3-astra",
    defaultUrl: "https://api.openai.com",
    keyVariable: "OPENAI_API_KEY",
    routeSuffix: /\/v1(\/responses)?$/,
    timeoutSeconds: MAKER_TIMEOUT_SECONDS,
    setup: [
      "OpenAI (hosted, billed to your account; a subscription's login does not work):",
      "  Create a key at https://platform.openai.com/api-keys",
      "  Set OPENAI_API_KEY, in the environment or in a .env file",
    ],
  },
};
