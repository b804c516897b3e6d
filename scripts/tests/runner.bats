#!/usr/bin/env bats
# How the scripts run Godot and their own jobs. A copy of them keeps its logs apart from the real run's.
# shellcheck disable=SC2154 # bats sets output, and common.sh offscreen.

setup() {
  demo=$PWD/godot
  cp -R scripts "$BATS_TEST_TMPDIR/"
  cd "$BATS_TEST_TMPDIR" || return
}

@test "a Godot run fails on an error, a warning, a leak or a crash, though it exits with 0" {
  source scripts/lib/common.sh
  for line in 'SCRIPT ERROR: x' 'WARNING: x' '2 RIDs were leaked' 'handle_crash: signal 11'; do
    run strictly 5 echo "$line"
    [[ $status == 1 ]]
  done
  strictly 5 echo fine
}

@test "two jobs run at once, and a failure in either stops its own list and fails both" {
  cat >steps <<'STEPS'
source scripts/lib/common.sh
source scripts/lib/jobs.sh
sends() { echo through >pipe; echo sent; }
takes() { cat pipe; }
breaks() { false; echo 'went on'; }
works() { echo worked; }
side_by_side "$1" "$2"
STEPS
  mkfifo pipe
  run timeout 20 bash steps "sends works" takes
  [[ $status == 0 && $output == $'sent\nworked\nthrough' ]]
  run bash steps "breaks works" works
  [[ $status == 1 && $output == $'worked\nerror: a step of \'breaks works\' failed; see above.' ]]
  run bash steps works "breaks works"
  [[ $status == 1 && $output == $'worked\nerror: a step of \'breaks works\' failed; see above.' ]]
}

@test "shaders that another driver cached fail nothing, at Godot's start or within a test" {
  source scripts/lib/common.sh
  need_offscreen
  export XDG_DATA_HOME=$PWD/data
  local stale='Failed to load cached shader'
  local godot=("${offscreen[@]}" "$GODOT" --path "$demo" --log-file "$PWD/whole.log" --audio-driver Dummy
    --resolution 64x64 --rendering-method gl_compatibility)
  # Mesa refuses the binaries that it made under other flags, as it does those of another version or processor.
  GALLIVM_PERF='' strictly 60 "${godot[@]}" -s tests/run.gd -- programs/drawing

  # This renews the engine's own shaders, and leaves the test's stale.
  echo 'extends SceneTree' >idle.gd
  GALLIVM_PERF=nopt strictly 60 "${godot[@]}" -s "$PWD/idle.gd" --quit-after 1
  grep -q "$stale" whole.log

  GALLIVM_PERF=nopt strictly 60 "${godot[@]}" -s tests/run.gd -- programs/drawing
  [[ $(<whole.log) == *"Using Device"*"$stale"*"1 passed, 0 failed"* ]]
}

@test "a run goes on from a test that deadlocks once, and fails if one does so twice" {
  source scripts/lib/common.sh
  local godot=(scripts/lib/resume-on-deadlock 2 "$GODOT" --headless --path "$demo" -s tests/run.gd -- programs/deadlock)
  DEADLOCK_ONCE=$PWD/stopped run strictly 60 "${godot[@]}"
  [[ $status == 0 && $output == *"test_first"*"starts again"*"test_stops"*"2 passed, 0 failed"* ]]
  [[ $(grep -c test_first <<<"$output") == 1 ]]

  run strictly 60 "${godot[@]}"
  [[ $status == 1 && $output == *"Godot ended with status 137"* ]]
}
