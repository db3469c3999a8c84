name: Newest agents

# Holds the log readers and the advice to this week's releases of Claude Code, Codex and pi.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      CLAUDE_CODE_VERSION: latest
      CODEX_VERSION: latest
      PI_VERSION: latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      # The agent programs run in namespaces of their own, which Ubuntu otherwise keeps to root.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
      - run: npm ci
      - run: npm run test:agents
