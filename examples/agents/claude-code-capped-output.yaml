# Cuts what a shell command prints to about 8,000 characters.
name: claude-code-capped-output
extends: claude-code
env: { BASH_MAX_OUTPUT_LENGTH: 8000 }
