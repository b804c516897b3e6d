# Puts a game that uses Loam on itch.io whenever a tag such as v1.2.0 is pushed.
name: itch.io

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      GODOT_PROJECT: . # The folder with project.godot.
      EXPORT_NAME: my-game
    steps:
      - uses: actions/checkout@v5
      - run: scripts/export --no-build
      - run: scripts/publish "${GITHUB_REF_NAME#v}"
        env:
          ITCH_TARGET: ${{ vars.ITCH_TARGET }}
          BUTLER_API_KEY: ${{ secrets.BUTLER_API_KEY }}
