# Compacts at 20,000 tokens.
name: codex-early-compaction
extends: codex
args: [-c, model_auto_compact_token_limit=20000]
