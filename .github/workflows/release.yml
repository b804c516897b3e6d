name: Release

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.find.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: find
        run: |
          version=$(scripts/lib/unreleased-version)
          echo "version=$version" >>"$GITHUB_OUTPUT"

  test:
    needs: version
    if: needs.version.outputs.version != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: scripts/test
      - run: scripts/test shipping

  platforms:
    needs: version
    if: needs.version.outputs.version != ''
    uses: ./.github/workflows/platforms.yml

  release:
    needs: [version, test, platforms]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - run: tar -xf dist.tar
      - run: scripts/publish "$VERSION"
        env:
          ITCH_TARGET: ${{ vars.ITCH_TARGET }}
          BUTLER_API_KEY: ${{ secrets.BUTLER_API_KEY }}
      - run: REPOSITORY=$GITHUB_REPOSITORY envsubst <.github/asset-library.json >dist/asset-library.json
      # Last, because it makes the tag: after any earlier failure, the next push tries again.
      - run: gh release create "v$VERSION" dist/loam.zip dist/loam-server-*.tar.gz dist/asset-library.json --target "$GITHUB_SHA" --title "Loam $VERSION" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
