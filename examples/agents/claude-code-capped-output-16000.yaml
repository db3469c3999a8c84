# Replaces shell output of over 16,000 characters with its first 2 KB and the path of a file.
name: claude-code-capped-output-16000
extends: claude-code
env: { BASH_MAX_OUTPUT_LENGTH: 16000 }
