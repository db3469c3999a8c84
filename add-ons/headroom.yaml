# yaml-language-server: $schema=../schema/add-on.schema.json
# pip install 'headroom-ai[proxy]'
name: headroom
tools: [all]
proxy:
  [
    headroom,
    proxy,
    --host,
    127.0.0.1,
    --port,
    "{port}",
    --anthropic-api-url,
    "{upstream}",
    --openai-api-url,
    "{upstream}",
    --no-rate-limit,
  ]
downloads: a tokenizer's vocabulary
env:
  # It compresses nothing without these.
  TIKTOKEN_CACHE_DIR: "{tiktoken}"
  HEADROOM_OFFLINE: "1"
  HEADROOM_TELEMETRY: "off"
  HEADROOM_BEACON: "off"
  HF_HUB_OFFLINE: "1"
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  DO_NOT_TRACK: "1"
timeout: 180
