# shellcheck shell=bash disable=SC2154 # common.sh sets cache, system, cpu and addon.
# Builds the library into the addon, for this machine or for any platform that Loam ships on.

# shellcheck disable=SC2034 # For the scripts that source this.
platforms=(linux-x86_64 linux-arm64 windows-x86_64 macos)
# shellcheck disable=SC2034 # The same.
phones=(android-arm64 ios)
host_platform=$system-$cpu
[[ $system != macos ]] || host_platform=macos

# Where loam.gdextension looks for a platform's library, within the addon.
library_of() {
  case $1 in
    linux-* | android-*) echo "bin/$1/libloam.so" ;;
    ios) echo "bin/$1/loam.framework/loam" ;;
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

# usage: build_for_host dev|quick|release
build_for_host() {
  need_rust
  step "Building the library ($1)"
  local packages=--workspace
  [[ $1 != quick ]] || packages=--package=loam-godot
  cargo build --locked "$packages" --profile "$1" --target-dir target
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
    targets+=(aarch64-linux-android aarch64-apple-ios)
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
    [[ $target != *windows* ]] || need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
    if [[ $target == *windows* || ! -d $(rustc --print sysroot)/lib/rustlib/$target && $target =~ android|ios ]]; then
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
  case $1 in
    android-arm64) build_for_android ;;
    ios) build_for_ios ;;
    *) cross_build "$1" -p loam-godot ;;
  esac
  install_library "$1" "$built"
}

# Google Play refuses a library that cannot be loaded into pages of 16 KB.
check_page_alignment() {
  need readelf binutils
  readelf --segments --wide "$1" | awk '$1 == "LOAD" { count++; if ($NF !~ /^0x([48]000|[0-9a-f]+0000)$/) count = -99 } END { exit count < 1 }' ||
    fail "$1 is not aligned for pages of 16 KB."
}

build_for_android() {
  # Android 7, which is Godot's oldest.
  local linker=${ANDROID_NDK_HOME:-}/toolchains/llvm/prebuilt/linux-x86_64/bin/aarch64-linux-android24-clang
  [[ -x $linker ]] || fail "set ANDROID_NDK_HOME to the folder of Android's NDK for Linux."
  CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$linker CARGO_TARGET_AARCH64_LINUX_ANDROID_RUSTFLAGS='-Clink-arg=-Wl,-z,max-page-size=16384' \
    cargo_for aarch64-linux-android build --release -p loam-godot
  built=$cache/cross/aarch64-linux-android/release
  check_page_alignment "$built/libloam.so"
}

# The App Store takes a dynamic library only inside a framework.
build_for_ios() {
  [[ $system == macos ]] || fail "the iOS library needs macOS, with Xcode."
  need_rust
  rustup target add aarch64-apple-ios
  IPHONEOS_DEPLOYMENT_TARGET=14.0 cargo build --locked --release --target aarch64-apple-ios --target-dir target -p loam-godot
  built=target/aarch64-apple-ios/release
  cp "$built/libloam.dylib" "$built/loam"
  install_name_tool -id @rpath/loam.framework/loam "$built/loam"
  mkdir -p "$addon/bin/ios/loam.framework"
  cp scripts/lib/Info.plist "$addon/bin/ios/loam.framework/"
}
