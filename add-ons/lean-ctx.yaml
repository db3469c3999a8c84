# yaml-language-server: $schema=../schema/add-on.schema.json
# pip install thinkery-leanctx-engine
name: lean-ctx
tools: [all]
proxy: [lean-ctx, proxy, start, "--port={port}"]
env:
  LEAN_CTX_ANTHROPIC_UPSTREAM: "{upstream}"
  LEAN_CTX_OPENAI_UPSTREAM: "{upstream}"
  LEAN_CTX_TELEMETRY: "off"
  LEAN_CTX_NO_UPDATE_CHECK: "1"
  DO_NOT_TRACK: "1"
timeout: 60
