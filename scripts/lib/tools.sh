# shellcheck shell=bash disable=SC2154 # common.sh sets cache and system.
# Installs the tools that are missing: system packages, Rust, and the linters.

install_packages() {
  has apt-get || fail "install these with your package manager, then try again: $*"
  step "Installing $*"
  local as_root=(env)
  ((EUID == 0)) || as_root=(sudo env)
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "$@" >/dev/null
}

# usage: need COMMAND [PACKAGE...]
need() {
  has "$1" && return
  (($# == 1)) || shift
  install_packages "$@"
}

need_rust() {
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  [[ $system != linux ]] || need cc build-essential
  has cargo && return
  need curl curl ca-certificates
  step "Installing Rust"
  curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

# Puts clippy, rustfmt, gdformat, gdlint and shellcheck on the PATH.
need_linters() {
  { cargo clippy --version && cargo fmt --version; } &>/dev/null || rustup component add clippy rustfmt
  need shellcheck
  local version=4.5.0
  local venv=$cache/gdtoolkit-$version
  PATH=$venv/bin:$venv/Scripts:$PATH
  [[ -e $venv/installed ]] && return
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
  step "Installing gdtoolkit $version"
  python3 -m venv --clear "$venv"
  python -m pip install --quiet --disable-pip-version-check "gdtoolkit==$version"
  touch "$venv/installed"
}
