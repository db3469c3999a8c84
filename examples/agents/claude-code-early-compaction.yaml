# Compacts at 100,000 tokens, the least that Claude Code allows.
name: claude-code-early-compaction
extends: claude-code
args: [--autocompact, 100000]
