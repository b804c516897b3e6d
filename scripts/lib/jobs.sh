# shellcheck shell=bash
# Runs two jobs at once.

in_turn() {
  set -e
  local name
  for name in $1; do "$name"; done
}

# usage: side_by_side "FUNCTION..." "FUNCTION..."
# Each list stops at its first failure, and the other is left to finish. The second's output is shown after the first's.
side_by_side() {
  local statuses output=target/side-by-side.log
  mkdir -p target
  set +e
  # shellcheck disable=SC2260 # Nothing is piped. Unlike a background job, both halves of a pipeline stop at Ctrl+C.
  log_name=godot-beside in_turn "$2" &>"$output" | in_turn "$1"
  statuses=("${PIPESTATUS[@]}")
  set -e
  cat "$output"
  ((statuses[1] == 0)) || fail "a step of '$1' failed; see above."
  ((statuses[0] == 0)) || fail "a step of '$2' failed; see above."
}
