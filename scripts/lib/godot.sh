# shellcheck shell=bash disable=SC2154 # common.sh sets cache, system and project.
# Finds or installs Godot, and runs it.

is_supported_godot() {
  [[ $("$1" --headless --version 2>/dev/null) =~ (^|$'\n')4\.([0-9]+) ]] && ((BASH_REMATCH[2] >= 6))
}

# Exports GODOT as the path of a Godot 4.6 or later: the user's, one on the PATH, or one in the cache.
need_godot() {
  if [[ -n ${GODOT:-} ]]; then
    is_supported_godot "$GODOT" || fail "GODOT is '$GODOT', which does not run as Godot 4.6 or later."
    return
  fi
  local name
  for name in godot godot4; do
    if is_supported_godot "$name"; then
      GODOT=$(command -v "$name")
      export GODOT
      return
    fi
  done
  if grep -qsx ID=debian /etc/os-release; then
    GODOT=$(scripts/lib/install-debian-godot)
  else
    GODOT=$(scripts/lib/install-official-godot)
  fi
  is_supported_godot "$GODOT" || fail "the Godot in $cache does not run. Delete that folder, or set GODOT."
  export GODOT
}

is_debian_godot() { [[ $GODOT == "$cache"/debian-godot*/* ]]; }

# usage: download_from_release VERSION FILE FOLDER     one file of an official release, checked
download_from_release() (
  local release=https://github.com/godotengine/godot/releases/download/$1 checksum=(sha512sum)
  [[ $system != macos ]] || checksum=(shasum -a 512)
  need curl curl ca-certificates
  cd "$3" || exit
  curl -fsSL --retry 3 --remote-name-all "$release/$2" "$release/SHA512-SUMS.txt" || fail "cannot download $release/$2."
  grep " $2\$" SHA512-SUMS.txt | "${checksum[@]}" -c - >&2 || fail "$2 does not match its checksum."
)

import_project() {
  step "Importing the project"
  mkdir -p "$project/.godot"
  # Godot aborts at the end of an import during which it first finds an extension.
  [[ -e $project/.godot/extension_list.cfg ]] ||
    (cd "$project" && find . -name '*.gdextension' -not -path '*/.*' | sed 's|^\./|res://|') >"$project/.godot/extension_list.cfg"
  strictly 600 "$GODOT" --headless --path "$project" --import | only_problems
}

only_problems() { grep -E 'ERROR|WARNING|at: ' || true; }

has_display() { [[ $system != linux || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; }

# Sets the array `offscreen` to a prefix for commands that draw with nobody watching.
need_offscreen() {
  offscreen=(env)
  [[ $system == linux ]] || return 0
  need xvfb-run xvfb xauth
  need xauth
  if is_debian_godot; then
    # It brings its own drivers, which a game exported with it needs too.
    # Godot would pick the host's software driver first, and Debian 12's crashes under it.
    VK_LOADER_DRIVERS_DISABLE=lvp_icd.$(uname -m).json
    export VK_LOADER_DRIVERS_DISABLE VK_ADD_DRIVER_FILES=${GODOT%/*}/root/usr/share/vulkan/icd.d
  elif ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null; then
    install_packages libvulkan1 mesa-vulkan-drivers libgl1 libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0
  fi
  # shellcheck disable=SC2034 # For the caller.
  offscreen=(xvfb-run --auto-servernum --server-args='-screen 0 1920x1080x24')
}

# usage: strictly SECONDS COMMAND...
# Runs a Godot command. Godot exits with 0 after a script error or a leak, so this also fails on any
# error or warning in the output, outside the marks that a test puts round those that it provokes.
# Four of Godot's messages are dropped; docs/testing.md says why. So is what the pattern $also_passing finds.
# The output stays in the file $log until the next call with the same $log_name.
strictly() {
  local seconds=$1 status=0 limit=timeout
  shift
  if [[ $system == macos ]]; then
    limit=gtimeout
    need gtimeout coreutils
  fi
  mkdir -p target
  log=target/${log_name:-godot}.log
  "$limit" --kill-after=5 "$seconds" "$@" 2>&1 </dev/null |
    awk -v also="${also_passing:-}" '/Could not set V-Sync mode|Jolt Physics job system exceeded/ { getline; next }
      /Failed to load cached shader, recompiling/ { getline; next }
      also && $0 ~ also { getline; next }
      /disconnect a nonexistent connection.*, callable: \047\047\.$/ { getline; next }
      /^<provoked>/ { hidden = 1 } !hidden { print; fflush() } /^<\/provoked>/ { hidden = 0 } END { exit hidden }' |
    tee "$log" || status=$?
  ((status != 124)) || fail "Godot ran for more than $seconds s."
  ((status == 0)) || fail "Godot ended with status $status."
  ! grep -qE '(ERROR|WARNING):|[Ll]eaked|handle_crash' "$log" || fail "Godot reported a problem; see above."
}

# usage: play_through COMMAND...
# Plays the demo from its title to its ending, in three processes. The command must start godot/tests/playthrough.
play_through() {
  local sitting folder=$PWD/target/playthrough
  rm -rf "$folder"
  mkdir -p "$folder"
  for sitting in 1 2 3; do
    strictly 180 "$@" --headless --fixed-fps 60 -- "$sitting" "$folder"
    grep -q "^Sitting $sitting is over" "$log" || fail "sitting $sitting did not reach its end."
  done
}
