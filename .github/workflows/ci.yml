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
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # The last one is the default: the oldest that the source supports. 3.13 compiles the layer.
          python-version: |
            3.13
            3.11
          cache: pip
          cache-dependency-path: requirements-dev.txt
      - run: .ci/run
