# shellcheck shell=bash
# What every script starts from: strict mode, the repository as the working folder, and the cache.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true # macOS's bash 3 lacks it.

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/loam
mkdir -p "$cache"
# A game that copies these scripts names its own project folder.
project=${GODOT_PROJECT:-godot}
# shellcheck disable=SC2034 # For the scripts that source this.
addon=$project/addons/loam

case $(uname -s) in
  Linux) system=linux ;;
  Darwin) system=macos ;;
  *) system=windows ;;
esac
# shellcheck disable=SC2034 # For the scripts that source this.
cpu=$(uname -m | sed 's/aarch64/arm64/')

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# shellcheck source=scripts/lib/tools.sh
source scripts/lib/tools.sh
# shellcheck source=scripts/lib/godot.sh
source scripts/lib/godot.sh
# shellcheck source=scripts/lib/library.sh
source scripts/lib/library.sh
