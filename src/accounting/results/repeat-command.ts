import { shellQuote } from "../../core/text.ts";
import type { BackendFacts, Header, Plan } from "../../journal/events.ts";

export function repeatCommand(header: Header, plan: Plan, backend: BackendFacts): string {
  const { settings, requested } = header;
  const provider = backend.recordedProvider ?? backend.provider;
  const isLive = provider !== "offline";
  // There, a program keeps its own model and output limit unless these flags are given.
  const isOnMaker = provider === "anthropic" || provider === "openai";
  const flags: (readonly [string, string | number | undefined | false])[] = [
    ["provider", provider],
    ["model", isOnMaker ? requested.model : isLive && backend.model],
    ["helper-model", backend.helperModel !== backend.model && backend.helperModel],
    ["base-url", provider === header.firstBackend.provider && isLive && requested.baseUrl],
    ["api-key-env", requested.apiKeyEnv],
    ["scenario", header.scenario.source],
    ["agent", settings.agent],
    ["max-requests", settings.maxRequests],
    ...header.strategies.map(({ name }) => ["strategy", name] as const),
    ["trials", plan.trials],
    ["max-trials", plan.trials === "auto" && plan.maxTrials],
    ["max-tokens", plan.maxTokens],
    ["max-usd", isLive && plan.maxUsd],
    ["shard", plan.shard && `${plan.shard.index}/${plan.shard.count}`],
    ["seed", settings.seed],
    ["temperature", settings.temperature],
    ["max-output-tokens", isOnMaker ? settings.programOutputTokens : settings.maxOutputTokens],
    ["context-window", backend.contextWindow],
    ["summary-threshold", settings.summaryThreshold],
    ["cache-min-prefix", settings.cacheMinPrefix],
    settings.pausesSeconds ? ["like", requested.like] : ["think-time", settings.thinkTimeSeconds],
    ["encoding", settings.encoding],
    ["margin", settings.margin],
    ["alpha", settings.alpha],
    ["prices", requested.pricesFile],
    ...header.prices.map(({ name }) => ["price", name] as const),
  ];
  const words = flags.flatMap(([flag, value]) =>
    value === undefined || value === false ? [] : [`--${flag}`, shellQuote(String(value))],
  );
  return [
    "token-bench",
    ...words,
    ...(settings.perturb ? ["--perturb"] : []),
    ...(requested.allowCommands ? ["--allow-commands"] : []),
    ...(plan.allowNetwork ? ["--allow-network"] : []),
  ].join(" ");
}
