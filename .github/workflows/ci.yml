name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Allow the user namespaces that the tests make
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The containment tests run as root and as a plain user, and start a Docker engine of their own.
      - run: sudo --preserve-env env "PATH=$PATH" HOME=/root bash .ci/run
