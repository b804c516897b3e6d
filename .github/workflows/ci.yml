name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install --no-self-update
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/loam
            ~/.local/share/godot/export_templates
          key: tools-${{ hashFiles('scripts/lib/*') }}
      - run: scripts/test
      - run: scripts/test shipping

  gdunit4:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install --no-self-update
      - uses: Swatinem/rust-cache@v2
      - run: scripts/build --dev
      - uses: godot-gdunit-labs/gdUnit4-action@v1
        with:
          godot-version: 4.6.3
          project_dir: ./godot/
          paths: res://tests/gdunit
          # The action's own choice is the Compatibility renderer, in real time.
          arguments: --headless --ignoreHeadlessMode --fixed-fps 60
          warnings-as-errors: true
          publish-report: false
      - run: scripts/lib/check-gdunit-report

  golden-hashes:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install --no-self-update
      - uses: Swatinem/rust-cache@v2
      - run: scripts/cross-check host
        shell: bash

  phones:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: scripts/platform-check phones
