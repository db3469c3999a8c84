# Compacts at 67,000 tokens, the earliest that Claude Code allows: 33,000 before the number that it is given.
name: claude-code-early-compaction
extends: claude-code
args: [--autocompact, 100000]
