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
  # An export keeps the examples only for a game that uses one.
  printf '[application]\nrun/main_scene="res://addons/loam/examples/shop/shop.tscn"\n' >>"$game/project.godot"
  export GODOT_PROJECT=. EXPORT_NAME=my-game
  "$game/scripts/export" --no-build linux
  with_scripts "strictly 60 '$game/dist/linux/my-game.x86_64' --headless --quit-after 30"

  run "$game/scripts/export" --no-build
  [[ $status == 1 && $output == *"bin/windows-x86_64/loam.dll is missing"* && ! -e $game/dist/linux ]]
}

@test "an export keeps the examples however a game refers to one, and leaves them out for one that has been moved" {
  local shop=addons/loam/examples/shop uid
  cp godot/export_presets.cfg "$game/"
  in_game() { with_scripts "strictly 120 \"\$GODOT\" --headless --path '$game' $1" >/dev/null; }
  packed() {
    in_game "--export-pack Linux '$BATS_TEST_TMPDIR/pack.zip'" || return
    unzip -Z1 "$BATS_TEST_TMPDIR/pack.zip" | grep -c "^$shop" || true
  }
  mv "$game/addons/loam/examples/platformer" "$game/"
  with_scripts "project='$game'; import_project"
  in_game "--quit-after 10 platformer/platformer.tscn"
  [[ $(packed) == 0 ]]
  uid=$(<"$game/$shop/shop.gd.uid")
  for name in "$uid" "../$shop/shop.gd"; do
    printf 'const SHOP := preload("%s")\n' "$name" >"$game/platformer/uses.gd"
    (($(packed) > 0))
  done
  printf 'extends SceneTree\nfunc _init():\n\tResourceSaver.save(load("res://%s/shop.tscn"), "res://a.scn")\n\tquit()\n' "$shop" >"$game/platformer/uses.gd"
  in_game "-s platformer/uses.gd"
  rm "$game"/platformer/uses.gd*
  (($(packed) > 0))
  rm "$game/a.scn"
  printf '[autoload]\nShop="*res://%s/shop.tscn"\n' "$shop" >>"$game/project.godot"
  (($(packed) > 0))
}

@test "each example runs from the zip alone" {
  local scene count=0
  with_scripts "project='$game'; import_project"
  for scene in "$game"/addons/loam/examples/*/; do
    with_scripts "strictly 60 \"\$GODOT\" --headless --path '$game' --fixed-fps 60 --quit-after 60 '$scene$(basename "$scene").tscn'"
    count=$((count + 1))
  done
  ((count >= 6))
}

@test "the store's pictures are rendered from a game's own scene, at their sizes, and say what is wrong" {
  mkdir "$game/scripts"
  cp -R scripts/{store-art,lib} "$game/scripts/"
  printf '[gd_scene format=3]\n[node name="Main" type="CSGBox3D"]\n[node name="Eye" type="Camera3D" parent="."]\nposition = Vector3(0, 0, 2)\n' >"$game/main.tscn"
  printf '[rendering]\nrenderer/rendering_method="gl_compatibility"\n' >>"$game/project.godot"
  run env GODOT_PROJECT=. "$game/scripts/store-art" "Ada's [b]Café" --scene res://main.tscn --camera Ear
  [[ $status == 1 && $output == *"no Camera3D at 'Ear'"* ]]
  env GODOT_PROJECT=. "$game/scripts/store-art" "Ada's [b]Café" --scene res://main.tscn --hour 18.5
  # A PNG's width and height begin at its byte 16.
  size_of() { od -An -j16 -N8 -tu4 --endian=big "$game/dist/store-art/$1.png" | xargs; }
  [[ $(size_of steam_library_hero) == "3840 1240" && $(size_of itch_cover) == "630 500" ]]
  [[ $(find "$game/dist/store-art" -name '*.png' | wc -l) == 10 ]]
}

@test "an unknown platform is refused" {
  run scripts/package amiga
  [[ $status == 1 && $output == *"linux-x86_64 linux-arm64 windows-x86_64 macos"* ]]
}
