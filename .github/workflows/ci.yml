name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: scripts/install "$RUNNER_TEMP/installed"
      - uses: ./
        with:
          manifests: kernels
          prefix: ${{ runner.temp }}/installed
