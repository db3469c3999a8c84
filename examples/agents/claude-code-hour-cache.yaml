# Caches for an hour, at a higher price for each write. Set --think-time to your own pause between tasks to see whether that pays.
name: claude-code-hour-cache
extends: claude-code
env: { ENABLE_PROMPT_CACHING_1H: 1 }
