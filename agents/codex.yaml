name: codex
maker: openai
version: [codex, --version]
# The provider is set by flags, so that a file which extends this one can have a config.toml of its own.
start:
  - codex
  - exec
  - --json
  - --skip-git-repo-check
  - --sandbox=workspace-write
  - --model={model}
  - --config=model_provider="bridge"
  - &provider --config=model_providers.bridge={name="bridge",base_url="{url}/v1",env_key="BRIDGE_KEY",wire_api="responses"}
  - "{args}"
  - --
  - "{task}"
resume:
  - codex
  - exec
  - --json
  - --skip-git-repo-check
  - --sandbox=workspace-write
  - --model={model}
  - --config=model_provider="bridge"
  - *provider
  - "{args}"
  - resume
  - "{session}"
  - --
  - "{task}"
env: { BRIDGE_KEY: "{key}", SEARCH_PATH: "{searchPath}" }
# Its commands run in a login shell, where the system's profile takes your toolchains off PATH.
files: { .profile: &path export PATH="$SEARCH_PATH", .zprofile: *path }
sessionPattern: '"thread_id":"([^"]+)"'
errorPattern: '"type":"turn.failed","error":\{"message":"(.*)"\}\}'
shell: { tool: exec_command, argument: cmd }
# In code mode, which models after gpt-5.5 get, the one way to a tool is a script for `exec`.
tools:
  shell:
    tool: exec
    arguments: { input: "text((await tools.exec_command({ cmd: {command}, yield_time_ms: 30000 })).output)" }
  patch:
    - { tool: apply_patch, arguments: { input: "{patch}" } }
    - { tool: exec, arguments: { input: "text(await tools.apply_patch({patch}))" } }
hasDefaultModel: true
modelPattern: '(?:(?:^| )(?:-m|--model)[ =]|(?:^|[ =]|-c)model *= *["'']?)([^\s"''{]+)'
trustArgs: [--trust]
mcpFiles: [.codex/config.toml]
options:
  effort: { args: [-c, "model_reasoning_effort={value}"] }
  compact-at: { args: [-c, "model_auto_compact_token_limit={value}"] }
  tool-output: { args: [-c, "tool_output_token_limit={value}"] }
