# The README's test command on each system. .ci/run has further checks, which need Debian.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  GRADIO_ANALYTICS_ENABLED: "False"
  HF_HUB_DISABLE_TELEMETRY: "1"

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.11", make: make }
          - { system: macos-latest, python: "3.12", make: make }
          - { system: windows-latest, python: "3.12", make: .\make.cmd }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      PYTHON: python
      ARGS: -q -rs --ignore tests/agent/page/browser
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.make }} test

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make check check-scripts
      - name: Wheels for every system
        run: .ci/wheels
      - name: Browser tests
        run: |
          npm install --silent --no-package-lock --prefix "$RUNNER_TEMP/axe" axe-core@4
          export GLASSLOOP_TEST_AXE=$RUNNER_TEMP/axe/node_modules/axe-core/axe.min.js
          sudo apt-get update -qq
          sudo apt-get install -y -qq fonts-dejavu nginx-light
          make test ARGS="-q -rs tests/agent/page/browser"
