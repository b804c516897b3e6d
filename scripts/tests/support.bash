# shellcheck shell=bash
# For tests that run from the repository's root, with $GODOT set, as scripts/test runs them.

# Runs a command line that uses the scripts' own functions.
with_scripts() { bash -c "source scripts/lib/common.sh; $1"; }

# What was built without optimisation must not be left to be published.
teardown_file() { [[ ${LOAM_SHIP_PROFILE:-} != dev ]] || rm -rf dist/loam.zip dist/linux; }
