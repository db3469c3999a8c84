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
tools:
  read: { tool: Read, arguments: { file_path: "{path}", offset: "{from}", limit: "{lines}" } }
  search: { tool: Grep, arguments: { pattern: "{pattern}", output_mode: content } }
  edit: { tool: Edit, arguments: { file_path: "{path}", old_string: "{old}", new_string: "{new}" } }
  write: { tool: Write, arguments: { file_path: "{path}", content: "{text}" } }
hasDefaultModel: true
modelPattern: '(?:--model[ =]|^ANTHROPIC_MODEL=|"model"\s*:\s*")([^\s"{]+)'
mcpFiles: [.mcp.json]
options:
  effort: { args: [--effort, "{value}"] }
  compact-window: { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "{value}" } }
  shell-output: { env: { BASH_MAX_OUTPUT_LENGTH: "{value}" } }
  few-tools: { args: [--tools, "Bash,Read,Edit,Write,ToolSearch"] }
  no-mcp: { args: [--strict-mcp-config] }
  subagent-model: { env: { CLAUDE_CODE_SUBAGENT_MODEL: "{value}", CLAUDE_CODE_SUBAGENT_MODEL_FORCE: 1 } }
