# Cuts each tool result to about 4,000 tokens, or 16,000 characters.
name: codex-capped-output-16000
extends: codex
args: [-c, tool_output_token_limit=4000]
