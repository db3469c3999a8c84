name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the package test installs from this checkout as a git URL
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # One of the agent programs needs a newer Node than 20, which the tests then take from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      # The agent programs run in namespaces of their own, which Ubuntu otherwise keeps to root.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
