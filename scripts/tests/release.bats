#!/usr/bin/env bats
# What the workflows decide, run on a copy of the scripts with a stand-in for butler.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets output, and runs each test in a subshell.

setup() {
  cp -R scripts "$BATS_TEST_TMPDIR/"
  cd "$BATS_TEST_TMPDIR" || return
  mkdir -p bin dist/{windows,mac,linux}
  touch dist/{windows,mac,linux}/game
  cat >bin/butler <<'BUTLER'
#!/bin/sh
echo "$BUTLER_API_KEY $*" >>calls
exit "${BUTLER_STATUS:-0}"
BUTLER
  chmod +x bin/butler
  export PATH=$PWD/bin:$PATH ITCH_TARGET=ada/loam-demo BUTLER_API_KEY=secret
}

# usage: repository VERSION TAG...
repository() {
  rm -rf .git
  printf '[workspace.package]\nversion = "%s"\n[other]\nversion = "99.0.0"\n' "$1" >Cargo.toml
  git init -q
  git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start
  for tag in "${@:2}"; do git tag "$tag"; done
}

@test "each export is pushed to its channel with the version, and the key is not printed" {
  run scripts/publish 1.2.0
  [[ $status == 0 && $output != *secret* ]]
  diff calls - <<'CALLS'
secret push dist/windows ada/loam-demo:windows --userversion 1.2.0
secret push dist/mac ada/loam-demo:mac --userversion 1.2.0
secret push dist/linux ada/loam-demo:linux --userversion 1.2.0
CALLS
}

@test "without a target or a key, publishing says why it is skipped" {
  for setting in ITCH_TARGET BUTLER_API_KEY; do
    run env "$setting=" scripts/publish 1.2.0
    [[ $status == 0 && $output == *"Not published to itch.io: $setting is not set"* && ! -e calls ]]
  done
}

@test "one missing export, or a malformed target, stops every push" {
  ITCH_TARGET=https://ada.itch.io/loam-demo run scripts/publish 1.2.0
  [[ $status == 1 && $output == *"make it user/game"* ]]
  rm dist/linux/game
  run scripts/publish 1.2.0
  [[ $status == 1 && $output == *"dist/linux is missing"* && ! -e calls ]]
}

@test "a failed push fails publishing" {
  BUTLER_STATUS=3 run scripts/publish 1.2.0
  [[ $status == 3 && $(wc -l <calls) == 1 ]]
}

@test "a version is released only when it is ahead of every tag" {
  repository 0.1.0
  [[ $(scripts/lib/unreleased-version) == 0.1.0 ]]
  repository 0.10.0 v0.9.0 v1.0.0-beta nightly
  [[ $(scripts/lib/unreleased-version) == 0.10.0 ]]
  for version in 0.10.0 0.9.5; do
    repository "$version" v0.9.0 v0.10.0
    run scripts/lib/unreleased-version
    [[ $status == 0 && $output == "Nothing to release: $version is not ahead of v0.10.0." ]]
  done
  repository 1.0
  run scripts/lib/unreleased-version
  [[ $status == 1 && $output == *"one like 1.2.3"* ]]
}

@test "a gdUnit4 run with no report, too few tests or a failure is refused" {
  mkdir -p godot/tests/engine godot/reports/report_{9,10}
  printf 'func test_a():\nfunc test_b():\n' >godot/tests/engine/two.gd
  run scripts/lib/check-gdunit-report
  [[ $status == 1 && $output == *"no report"* ]]
  printf '<testcase a/>\n<testcase b/>\n' >godot/reports/report_9/results.xml
  scripts/lib/check-gdunit-report
  echo '<testcase a/>' >godot/reports/report_10/results.xml
  run scripts/lib/check-gdunit-report
  [[ $status == 1 && $output == *"ran 1 of the 2"* ]]
  echo '<testcase b><failure message=""/></testcase>' >>godot/reports/report_10/results.xml
  run scripts/lib/check-gdunit-report
  [[ $status == 1 && $output == *"did not pass"* ]]
}

@test "a .NET Godot's templates are looked for in its own folder, and downloaded from its own archive" {
  printf '#!/bin/sh\necho 4.6.3.stable.mono.official.7d41c59\n' >bin/godot
  printf '#!/bin/sh\necho "$*" >>"%s/calls"\nexit 1\n' "$PWD" >bin/curl
  chmod +x bin/*
  export GODOT=$PWD/bin/godot XDG_DATA_HOME=$PWD/data
  local ask='source scripts/lib/common.sh; source scripts/lib/templates.sh; need_template macos.zip'
  run bash -c "$ask"
  [[ $status == 1 && $(<calls) == *"/4.6.3-stable/Godot_v4.6.3-stable_mono_export_templates.tpz"* ]]
  touch data/godot/export_templates/4.6.3.stable.mono/macos.zip
  bash -c "$ask"
}

@test "a library for Android must be aligned for pages of 16 KB" {
  for size in 4096 16384; do echo 'int number = 1;' | cc -shared -o "$size.so" "-Wl,-z,max-page-size=$size" -x c -; done
  bash -c 'source scripts/lib/common.sh; check_page_alignment 16384.so'
  run bash -c 'source scripts/lib/common.sh; check_page_alignment 4096.so'
  [[ $status == 1 && $output == *"not aligned"* ]]
}
