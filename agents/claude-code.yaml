name: claude-code
maker: anthropic
version: [claude, --version]
start:
  [
    claude,
    -p,
    "{args}",
    --model,
    "{model}",
    --allowedTools,
    "Bash,Read,Edit,Write",
    --permission-mode,
    acceptEdits,
    --session-id,
    "{session}",
    --,
    "{task}",
  ]
resume:
  [
    claude,
    -p,
    "{args}",
    --model,
    "{model}",
    --allowedTools,
    "Bash,Read,Edit,Write",
    --permission-mode,
    acceptEdits,
    --resume,
    "{session}",
    --,
    "{task}",
  ]
env:
  ANTHROPIC_BASE_URL: "{url}"
  ANTHROPIC_API_KEY: "{key}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
shell: { tool: Bash, argument: command }
