name: mini-swe-agent
# It has no flag for its version, which its greeting holds.
version: [mini, --help]
start:
  [
    mini,
    -y,
    --exit-immediately,
    -l,
    0,
    -m,
    "openai/{model}",
    -o,
    "{home}/trajectory.json",
    "{args}",
    "--task={task}",
  ]
env:
  OPENAI_API_BASE: "{url}/v1"
  OPENAI_API_KEY: "{key}"
  MSWEA_CONFIGURED: true
  MSWEA_COST_TRACKING: ignore_errors
  MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: 2
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
forClaude:
  start:
    [
      mini,
      -y,
      --exit-immediately,
      -l,
      0,
      -m,
      "anthropic/{model}",
      -o,
      "{home}/trajectory.json",
      "{args}",
      "--task={task}",
    ]
  env: { ANTHROPIC_API_BASE: "{url}", ANTHROPIC_API_KEY: "{key}" }
shell: { tool: bash, argument: command, finish: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT }
modelPattern: '(?:(?:^| )(?:-m|--model)[ =]|^MSWEA_MODEL_NAME=|\bmodel_name[:=] *"?)(?:openai/|anthropic/)?([^\s"{]+)'
mcpFiles: []
