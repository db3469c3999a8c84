#!/usr/bin/env bash
# Runs a command with pinned copies of the four agent programs on PATH, with an empty environment and home, in a
# network namespace that has only loopback. Linux only. The copies are installed once, outside the project.
# CLAUDE_CODE_VERSION, CODEX_VERSION and PI_VERSION each take another version, or `latest`.
set -euo pipefail

version_of() { if [ "$2" = latest ]; then npm view "$1@latest" version; else echo "$2"; fi; }
CLAUDE_CODE=$(version_of @anthropic-ai/claude-code "${CLAUDE_CODE_VERSION:-2.1.358}")
CODEX=$(version_of @openai/codex "${CODEX_VERSION:-0.177.3}")
PI=$(version_of @earendil-works/pi-coding-agent "${PI_VERSION:-1.10.0}")
MINI=2.4.6 LEAN_CTX=3.11.4
stores=${TOKEN_BENCH_AGENTS:-$HOME/.cache/token-optimization-benchmark/agents}
store=$stores/$CLAUDE_CODE-$CODEX-$PI-$MINI

if [ ! -e "$store/installed" ]; then
  echo "Installing Claude Code $CLAUDE_CODE, Codex $CODEX, pi $PI and mini-swe-agent $MINI" >&2
  mkdir -p "$store/bin"
  npm install --prefix "$store" --ignore-scripts --no-audit --no-fund --loglevel=error \
    "@anthropic-ai/claude-code@$CLAUDE_CODE" "@openai/codex@$CODEX" "@earendil-works/pi-coding-agent@$PI"
  python3 -m venv "$store/mini"
  "$store/mini/bin/pip" install --quiet "mini-swe-agent==$MINI"

  # pi needs Node 22.19 or later.
  pi_node=$(node -p process.execPath)
  if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(+(major * 100 + +minor < 2219))'; then
    micromamba create --yes --quiet --prefix "$store/node" --channel conda-forge 'nodejs>=22.19,<23'
    pi_node=$store/node/bin/node
  fi
  printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$pi_node" "$(realpath "$store/node_modules/.bin/pi")" >"$store/bin/pi"
  chmod +x "$store/bin/pi"
  ln -sf "$store/node_modules/@anthropic-ai/claude-code-linux-$(node -p process.arch)/claude" "$store/bin/"
  ln -sf "$store/node_modules/.bin/codex" "$store/mini/bin/mini" "$store/bin/"
  touch "$store/installed"
fi

# An add-on, from its makers' own package.
add_on=$stores/lean-ctx-$LEAN_CTX
if [ ! -e "$add_on/bin/lean-ctx" ]; then
  python3 -m venv "$add_on/venv"
  "$add_on/venv/bin/pip" install --quiet "thinkery-leanctx-engine==$LEAN_CTX"
  mkdir -p "$add_on/bin"
  ln -sf "$add_on/venv/bin/lean-ctx" "$add_on/bin/"
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
as_root=$([ "$(id -u)" = 0 ] || echo --map-root-user)
env -i HOME="$home" LANG=C.UTF-8 NO_COLOR=1 \
  PATH="$store/bin:$add_on/bin${EXTRA_PATH:+:$EXTRA_PATH}:$(dirname "$(node -p process.execPath)"):/usr/sbin:/usr/bin:/sbin:/bin" \
  unshare $as_root --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
