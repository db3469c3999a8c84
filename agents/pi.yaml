name: pi
version: [pi, --version]
start:
  &run [
    pi,
    -p,
    --provider,
    bridge,
    --model,
    "{model}",
    --session,
    "{home}/{session}.jsonl",
    "{args}",
    --,
    "{task}",
  ]
resume: *run
env: { PI_OFFLINE: 1 }
files:
  .pi/agent/models.json: |
    {"providers": {"bridge": {"baseUrl": "{url}/v1", "api": "openai-completions", "apiKey": "{key}", "models": [{"id": "{model}"}]}}}
forClaude:
  files:
    .pi/agent/models.json: |
      {"providers": {"bridge": {"baseUrl": "{url}", "api": "anthropic-messages", "apiKey": "{key}", "models": [{"id": "{model}"}]}}}
shell: { tool: bash, argument: command }
tools:
  read: { tool: read, arguments: { path: "{path}", offset: "{from}", limit: "{lines}" } }
  search: { tool: grep, arguments: { pattern: "{pattern}" } }
  edit: { tool: edit, arguments: { path: "{path}", edits: [{ oldText: "{old}", newText: "{new}" }] } }
  write: { tool: write, arguments: { path: "{path}", content: "{text}" } }
modelPattern: '(?:--model[ =](?:bridge/)?|"(?:defaultModel|id)"\s*:\s*")([^\s"{]+)'
trustArgs: [--approve]
mcpFiles: [.pi/mcp.json]
