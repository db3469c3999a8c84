# Cuts each tool result to about 2,000 tokens.
name: codex-capped-output
extends: codex
args: [-c, tool_output_token_limit=2000]
