# Replaces shell output of over 8,000 characters with its first 2 KB and the path of a file.
name: claude-code-capped-output
extends: claude-code
env: { BASH_MAX_OUTPUT_LENGTH: 8000 }
