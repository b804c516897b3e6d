#!/usr/bin/env bats
# The demo's exports.
# shellcheck disable=SC2154 # bats sets output.

load support

@test "the Linux export runs from an empty folder, and draws the world" {
  scripts/export Linux
  cp -R dist/linux "$BATS_TEST_TMPDIR/the game"
  grep -q 'Godot Engine' dist/linux/THIRD-PARTY-NOTICES.txt
  run with_scripts "need_offscreen; strictly 300 env -C / \"\${offscreen[@]}\" '$BATS_TEST_TMPDIR/the game/loam-demo.x86_64' \
    --audio-driver Dummy --resolution 256x144 -- --screenshot '$BATS_TEST_TMPDIR/shot.png'"
  [[ $status == 0 ]]
  # A picture of one colour takes a few hundred bytes.
  (($(wc -c <"$BATS_TEST_TMPDIR/shot.png") > 20000))
}

@test "the Linux export is played from its title to its ending" {
  cp -R dist/linux "$BATS_TEST_TMPDIR/game"
  printf '[autoload]\nPlayer="%s"\n' "$PWD/godot/tests/playthrough/autoload.gd" >"$BATS_TEST_TMPDIR/game/override.cfg"
  with_scripts "play_through env -C / '$BATS_TEST_TMPDIR/game/loam-demo.x86_64'"
}

@test "each preset's pack has the demo and the addon, and no test, benchmark or example" {
  local preset file pack=$BATS_TEST_TMPDIR/pack.zip
  for preset in Linux 'Windows Desktop' macOS Android iOS; do
    with_scripts "strictly 120 \"\$GODOT\" --headless --path godot --export-pack '$preset' '$pack'"
    run unzip -Z1 "$pack"
    for file in scenes/demo.tscn scenes/meat_plant.json data/dialogue/edda.ink data/world.json \
      addons/loam/loam.gdextension .godot/extension_list.cfg; do
      [[ $output == *"$file"* ]]
    done
    for file in godot/addons/loam/shaders/*.gdshader{,inc}; do [[ $output == *"${file#godot/}"* ]]; done
    [[ $(grep -cE 'tests/|benchmarks/|reports/|gdUnit4|examples/' <<<"$output") == 0 ]]
    rm "$pack"
  done
}
