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
shell: { tool: bash, argument: command }
