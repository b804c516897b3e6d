#!/usr/bin/env bats
# The zip, as a game maker gets it.
# shellcheck disable=SC2154 # bats sets output, and common.sh offscreen.

load support

setup_file() {
  scripts/package
}

setup() {
  game="$BATS_TEST_TMPDIR/my game"
  mkdir "$game"
  echo config_version=5 >"$game/project.godot"
  unzip -q dist/loam.zip -d "$game"
}

@test "the zip holds the addon alone, with its licence, notices, readme and this machine's library" {
  run unzip -Z1 dist/loam.zip
  [[ $(grep -vc '^addons/\(loam/\|$\)' <<<"$output") == 0 ]]
  [[ $(grep -E '\.(so|dll|dylib)$' <<<"$output") == addons/loam/bin/linux-x86_64/libloam.so ]]
  cd "$game/addons/loam"
  cmp LICENSE "$BATS_TEST_DIRNAME/../../LICENSE"
  [[ -s README.md && -s docs/first-world.md ]]
  grep -q '^godot v.* (MPL-2.0) https://' THIRD-PARTY-NOTICES.txt
  grep -q '^rapier3d v.* (Apache-2.0) https://' THIRD-PARTY-NOTICES.txt
  grep -q 'TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION' THIRD-PARTY-NOTICES.txt
}

@test "the server's archive holds a server that runs, with its notices" {
  scripts/package-server
  tar -xzf dist/loam-server-linux-x86_64.tar.gz -C "$game"
  cd "$game/loam-server"
  [[ $(./loam-server --version) == "loam-server "* && -s server.md ]]
  grep -q '^rustls v' THIRD-PARTY-NOTICES.txt
}

@test "every class works in an empty project, and so does the guide" {
  mkdir "$game/tests"
  cp -R godot/tests/{run.gd,api.txt,fixtures,support,package} "$game/tests/"
  with_scripts "project='$game'; import_project"
  run with_scripts "need_offscreen; strictly 300 \"\${offscreen[@]}\" \"\$GODOT\" --path '$game' --audio-driver Dummy \
    --resolution 64x64 --fixed-fps 60 -s tests/run.gd -- package"
  [[ $status == 0 && $output == *"4 passed, 0 failed"* ]]
  # gdext's strict checks are what a build without optimisation has.
  [[ ${LOAM_SHIP_PROFILE:-} == dev || $output == *"safeguards balanced"* ]]
}

@test "a game that copies the scripts exports with them, and not without its libraries" {
  mkdir "$game/scripts"
  cp -R scripts/{export,publish,lib} "$game/scripts/"
  cp godot/export_presets.cfg "$game/"
  printf '[application]\nrun/main_scene="res://main.tscn"\n' >>"$game/project.godot"
  printf '[gd_scene format=3]\n[node name="Main" type="LoamTerrain3D"]\n' >"$game/main.tscn"
  export GODOT_PROJECT=. EXPORT_NAME=my-game
  "$game/scripts/export" --no-build linux
  with_scripts "strictly 60 '$game/dist/linux/my-game.x86_64' --headless --quit-after 30"

  run "$game/scripts/export" --no-build
  [[ $status == 1 && $output == *"bin/windows-x86_64/loam.dll is missing"* && ! -e $game/dist/linux ]]
}

@test "an unknown platform is refused" {
  run scripts/package amiga
  [[ $status == 1 && $output == *"linux-x86_64 linux-arm64 windows-x86_64 macos"* ]]
}
