# shellcheck shell=bash disable=SC2154 # common.sh sets cache, system, cpu and addon.
# Builds the library into the addon, for this machine or for any platform that Loam ships on.

# shellcheck disable=SC2034 # For the scripts that source this.
platforms=(linux-x86_64 linux-arm64 windows-x86_64 macos)
host_platform=$system-$cpu
[[ $system != macos ]] || host_platform=macos

# Where loam.gdextension looks for a platform's library, within the addon.
library_of() {
  case $1 in
    linux-*) echo "bin/$1/libloam.so" ;;
    macos) echo "bin/$1/libloam.dylib" ;;
    *) echo "bin/$1/loam.dll" ;;
  esac
}

# usage: install_library PLATFORM FOLDER
install_library() {
  local library
  library=$addon/$(library_of "$1")
  mkdir -p "${library%/*}"
  # A new file, since writing into one that an open editor has mapped would crash that editor.
  rm -f "$library"
  cp "$2/${library##*/}" "$library"
}

# usage: build_for_host dev|release
build_for_host() {
  need_rust
  step "Building the library ($1)"
  cargo build --locked --workspace --profile "$1" --target-dir target
  install_library "$host_platform" "target/${1/dev/debug}"
}

# Puts a Rust with the other targets' standard libraries first on the PATH. It is the oldest that Cargo.toml allows, and not
# the pinned one, for which conda-forge has no such libraries.
need_cross_rust() {
  local targets=(aarch64-unknown-linux-gnu x86_64-apple-darwin aarch64-apple-darwin) target version
  version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
  [[ $host_platform == linux-x86_64 ]] || fail "building for other platforms needs x86-64 Linux."
  need_rust
  if has micromamba; then
    local packages=("rust=$version" "rust-src=$version")
    for target in "${targets[@]}"; do packages+=("rust-std-$target=$version"); done
    need_from_conda "rust-$version" "${packages[@]}"
    PATH=$cache/rust-$version/bin:$PATH
  else
    rustup toolchain install "$version" --no-self-update --profile minimal -c rust-src "${targets[@]/#/--target=}"
    export RUSTUP_TOOLCHAIN=$version
  fi
}

# usage: cargo_for TARGET COMMAND ARGUMENT...
# It builds in the cache, because MinGW fails in a folder with a space in its path.
cargo_for() {
  local target=$1 command=$2
  shift 2
  (
    need_cross_rust
    if [[ $target == *windows* ]]; then
      need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
      # Not every source of Rust has a standard library for these targets, so it is built too.
      export RUSTC_BOOTSTRAP=1
      set -- -Zbuild-std "$@"
    fi
    cargo "$command" --locked --target "$target" --target-dir "$cache/cross" "$@"
  )
}

# usage: cross_build PLATFORM CARGO_ARGUMENT...     optimised, for any machine of the platform. Sets $built to the folder
cross_build() {
  local target command=zigbuild
  case $1 in
    linux-x86_64) target=x86_64-unknown-linux-gnu.2.28 ;;
    linux-arm64) target=aarch64-unknown-linux-gnu.2.28 ;;
    macos) target=universal2-apple-darwin ;;
    windows-x86_64) target=x86_64-pc-windows-gnu command=build ;;
  esac
  need_from_pypi zig ziglang==0.15.2 cargo-zigbuild==0.24.1
  cargo_for "$target" "$command" --release "${@:2}"
  built=$cache/cross/${target%.2.28}/release
}

build_for() {
  step "Building the library for $1"
  cross_build "$1" -p loam-godot
  install_library "$1" "$built"
}
