# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# The steps of a check.

failed=()

# step NAME TITLE COMMAND...: a failure is noted, and the other steps still run.
step() {
  local name=$1 started=$SECONDS
  printf '\n== %s\n' "$2"
  shift 2
  "$@" || failed+=("$name")
  echo "($((SECONDS - started)) s)"
}

end_steps() {
  echo
  ((${#failed[@]} == 0)) || die "steps that failed: ${failed[*]}"
  echo "All steps passed."
}
