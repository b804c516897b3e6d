# shellcheck shell=bash disable=SC2154 # common.sh sets cache, system and cpu.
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
  if ! has cargo; then
    need curl curl ca-certificates
    step "Installing rustup"
    curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  # Both follow rust-toolchain.toml. Installing asks rustup's servers even when nothing is missing.
  cargo --version &>/dev/null || rustup toolchain install --no-self-update
}

# usage: need_from_pypi NAME REQUIREMENT...     puts their programs on the PATH
need_from_pypi() {
  local venv=$cache/$1
  shift
  PATH=$venv/bin:$venv/Scripts:$PATH
  [[ $(cat "$venv/installed" 2>/dev/null) != "$*" ]] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
  step "Installing $*"
  rm -rf "$venv"
  python3 -m venv "$venv"
  python -m pip install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$venv/installed"
}

# usage: need_from_conda NAME PACKAGE...     into $cache/NAME
need_from_conda() {
  local prefix=$cache/$1
  shift
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]] || return 0
  step "Installing $*"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 || fail "conda-forge cannot install: $*"
  echo "$*" >"$prefix/installed"
}

need_actionlint() {
  local version=1.7.12
  local folder=$cache/actionlint-$version
  PATH=$PATH:$folder/bin
  has actionlint && return
  if has micromamba; then
    need_from_conda "actionlint-$version" "actionlint=$version"
    return
  fi
  [[ $system == linux ]] || fail "install actionlint with your package manager, then try again."
  need curl curl ca-certificates
  mkdir -p "$folder/bin"
  curl -fsSL --retry 3 \
    "https://github.com/rhysd/actionlint/releases/download/v$version/actionlint_${version}_linux_${cpu/x86_64/amd64}.tar.gz" |
    tar -xz -C "$folder/bin" actionlint
}

need_linters() {
  { cargo clippy --version && cargo fmt --version; } &>/dev/null || rustup component add clippy rustfmt
  need shellcheck
  need_actionlint
  need_from_pypi gdtoolkit gdtoolkit==4.5.0
}

need_site_tools() { need_from_pypi mkdocs mkdocs==1.6.1 mkdocs-material==9.6.20; }
