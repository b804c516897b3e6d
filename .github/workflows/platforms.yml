# Builds all that a release holds, and tries it on each desktop. The results are the artifact `dist`.
name: Platforms

on:
  workflow_call:
  workflow_dispatch:
  schedule:
    - cron: "0 3 * * 1"

permissions:
  contents: read

jobs:
  ios:
    runs-on: macos-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package ios
      - uses: actions/upload-artifact@v4
        with:
          name: ios
          path: godot/addons/loam/bin/ios
          if-no-files-found: error

  package:
    needs: ios
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: ios
          path: godot/addons/loam/bin/ios
      # The runner sets ANDROID_NDK_HOME.
      - run: scripts/package linux-x86_64 linux-arm64 windows-x86_64 macos android-arm64
      - run: scripts/package --no-build linux-x86_64 linux-arm64 windows-x86_64 macos android-arm64 ios
      - run: scripts/package-server linux-x86_64
      - run: scripts/package-server linux-arm64
      - run: scripts/export --no-build
      # An artifact would lose which files are programs.
      - run: tar -cf dist.tar dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist.tar
          if-no-files-found: error

  desktops:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, export: "yes" }
          - { os: windows-latest, export: "yes" }
          - { os: macos-latest, export: "yes" }
          - { os: ubuntu-24.04-arm, export: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - run: tar -xf dist.tar
      - if: runner.os == 'macOS'
        run: brew install coreutils
      - run: scripts/test-package
        env:
          LOAM_NEEDS_EXPORT: ${{ matrix.export }}
