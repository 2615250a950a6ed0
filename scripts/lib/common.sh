# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the checkout's scripts share. Source it with $top set to the checkout's folder.
# All messages go to standard error, since ./run's standard output belongs to the command.

: "${top:?}"
cache=$top/.cache
build=${ND_BUILD:-build}
[[ $build == /* ]] || build=$top/$build

say() { printf '%s\n' "$@" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "this step needs root, and sudo is missing. Run it once as root."
  fi
}

# logged NAME COMMAND...: keeps the command's output in .cache/NAME.log, and shows it on failure.
logged() {
  local log=$cache/$1.log
  shift
  "$@" </dev/null >"$log" 2>&1 && return
  tail -n 30 "$log" >&2
  say "All of that step's output is in $log."
  return 1
}

# holds FILE TEXT: a stamp is written last, so a step that was cut off is done again.
holds() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# Keeps two runs in one checkout from setting up or building at once.
lock() {
  [[ -d $cache ]] || mkdir -p "$cache"
  exec 9>>"$cache/lock"
  flock 9
}

unlock() { exec 9>&-; }

# Sets $cuda to the CUDA toolkit's own folder, or to nothing.
find_cuda() {
  local nvcc
  cuda=
  for nvcc in "${CUDA_HOME:-/nonexistent}/bin/nvcc" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
    [[ -x $nvcc ]] || continue
    nvcc=$(realpath "$nvcc")
    if [[ $nvcc != /usr/bin/nvcc ]]; then
      cuda=${nvcc%/bin/nvcc}
      return
    fi
  done
}

# shellcheck source=scripts/lib/root.sh
source "$top/scripts/lib/root.sh"
# shellcheck source=scripts/lib/packages.sh
source "$top/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/build.sh
source "$top/scripts/lib/build.sh"

# set_up LIST ARGUMENT...: installs the packages up to scripts/packages/LIST.txt. Where they live in
# a Debian root, it starts the calling script again inside that, with these arguments.
set_up() {
  local list=$1
  shift
  [[ -z ${ND_READY-} ]] || return 0
  lock
  provide_packages "$list"
  [[ $list != check && -z ${wants_libraw-} ]] || provide_libraw
  unlock
  export ND_READY=1
  find_cuda
  [[ -z $root || $list != run ]] || wait_in_root "$(realpath "$0")" "$@"
  [[ -z $root ]] || enter_root "$(realpath "$0")" "$@"
  [[ -z $cuda ]] || PATH=$PATH:$cuda/bin
}
