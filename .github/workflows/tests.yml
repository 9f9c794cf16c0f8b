name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Check the code
        if: runner.os == 'Linux'
        run: scripts/check
      - name: Test
        if: runner.os != 'Windows'
        run: scripts/test
      - name: Test on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: scripts\test.cmd
