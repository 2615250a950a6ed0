# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Decides where the packages live, on the system or in a Debian root, and installs what is missing.

: "${top:?}" "${cache:?}"

# missing_packages ROOT NAME...: prints the names that are not fully installed there.
missing_packages() {
  local admin=$1/var/lib/dpkg
  shift
  # shellcheck disable=SC2016 # The fields are dpkg-query's.
  comm -23 <(printf '%s\n' "$@" | sort -u) <(
    dpkg-query --admindir="$admin" -W -f '${db:Status-Status} ${Package}\n' |
      sed -n 's/^installed //p' | sort -u
  )
}

# install_packages ROOT NAME...: an empty ROOT is the system itself.
install_packages() {
  local root=$1 missing
  shift
  mapfile -t missing < <(missing_packages "$root" "$@")
  ((${#missing[@]})) || return 0

  say "Installing with apt, ${root:+in }${root:-on this system}:"
  fold -s -w 96 <<<"${missing[*]}" | sed 's/^/  /' >&2
  local administer=(as_root env DEBIAN_FRONTEND=noninteractive)
  [[ -z $root ]] || administer=(administer_root)
  # The first two steps finish what an interrupted run left half done.
  # shellcheck disable=SC2016 # The inner shell expands its own arguments.
  logged apt "${administer[@]}" sh -c '
    dpkg --configure --pending
    apt-get update
    apt-get -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 install --yes --fix-broken \
      --no-remove --no-install-recommends "$@"' sh "${missing[@]}" ||
    die "the packages could not be installed. Mend what apt reports, and run this again."
}

apt_has_gimp_3() { [[ $(LC_ALL=C apt-cache policy libgimp-3.0-dev) == *Candidate:\ [0-9]* ]]; }

# Sets $root to the Debian root to use, or to nothing where the system's own packages will do.
choose_root() {
  root=$(realpath -m "${ND_ROOT:-$top/.root}")
  if [[ -n ${ND_ROOT-} || -d $root || -d $root.partial ]]; then
    return
  elif ! have apt-get; then
    pkg-config --exists gimp-3.0 2>/dev/null ||
      die "this system has no apt. Install what docs/project/building.md lists, and run this again."
  elif ! apt_has_gimp_3; then
    say "Updating apt's lists, to see whether this system offers GIMP 3."
    # An unreachable third-party source fails the update, but the other lists do arrive.
    as_root apt-get update </dev/null >"$cache/apt.log" 2>&1 || true
    apt_has_gimp_3 || return 0
  fi
  root=
}

# provide_packages run|package|check|windows: also sets $root.
provide_packages() {
  local lists=("$top/scripts/packages/run.txt") wanted stamp=$cache/packages-$1 system=
  [[ $1 == run ]] || lists+=("$top/scripts/packages/package.txt")
  [[ $1 == run || $1 == package ]] || lists+=("$top"/scripts/packages/{hosts,check}.txt)
  [[ $1 != windows ]] || lists+=("$top/scripts/packages/windows.txt")
  mapfile -t wanted < <(grep -h '^[a-z]' "${lists[@]}")
  [[ ! -f /etc/os-release ]] || read -r system </etc/os-release

  # While dpkg's records are older than the stamp, nothing can have gone missing.
  for root in "${ND_ROOT:-$top/.root}" ''; do
    if holds "$stamp" "$system:${ND_ROOT-}:$root:${wanted[*]}" && [[ -z $root || -d $root ]] &&
      [[ $stamp -nt $root/var/lib/dpkg/status ]]; then
      return
    fi
  done

  choose_root
  if [[ -n $root ]]; then
    if [[ ! -d $root/usr ]]; then
      say "This system has no GIMP 3, so a Debian 13 root will be made in $root." \
        "It takes 2 GB, and 5 GB with the tools of ./check."
      make_root trixie
    fi
    have bwrap || install_packages '' bubblewrap
  fi
  if have dpkg-query; then install_packages "$root" "${wanted[@]}"; fi
  echo "$system:${ND_ROOT-}:$root:${wanted[*]}" >"$stamp"
}

# Puts conda-forge's LibRaw, which is newer than Debian's, into .cache/libraw. It is optional.
provide_libraw() {
  local prefix=$cache/libraw
  have micromamba && [[ ! -f $prefix/stamp ]] || return 0
  say "Installing LibRaw from conda-forge, in $prefix."
  rm -rf "$prefix"
  if logged libraw timeout 300 micromamba create --yes --quiet --prefix "$prefix" \
    --override-channels --channel conda-forge libraw; then
    touch "$prefix/stamp"
  else
    say "That failed, so the packages will get the system's LibRaw."
  fi
}

# Unpacks Debian 13's backported lavapipe, which has cooperative matrices, into .cache/lavapipe.
# It is optional, and apt's own state is left alone.
provide_lavapipe() {
  local prefix=$cache/lavapipe work=$cache/lavapipe.partial mirror
  [[ ! -d $prefix ]] && grep -qsx VERSION_CODENAME=trixie /etc/os-release || return 0
  say "Unpacking a newer lavapipe, in $prefix."
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  mirror=$(debian_mirror)
  printf "deb ${mirror:-http://deb.debian.org/debian} %s main\n" trixie{,-backports} >"$work/list"
  # shellcheck disable=SC2016 # The inner shell expands its own arguments.
  if logged lavapipe timeout 300 sh -ec 'cd "$0"
    apt-get "$@" update
    apt-get "$@" download mesa-vulkan-drivers/trixie-backports libdisplay-info2
    for deb in *.deb; do dpkg-deb --extract "$deb" files; done' "$work" \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Dir::Etc::SourceParts=- \
    -o Dir::Etc::SourceList="$work/list" -o Acquire::Languages=none; then
    mv "$work/files" "$prefix"
  else
    say "That failed, so the tests of Vulkan's matrices will be skipped."
  fi
  rm -rf "$work"
}

# Puts the tools from PyPI on the PATH, from a virtual environment of their own.
provide_python_tools() {
  local list=$top/scripts/packages/pypi.txt tools=$cache/tools pinned
  pinned=$(grep '^[a-z]' "$list")
  if ! holds "$tools/stamp" "$tools $pinned"; then
    say "Installing from PyPI, in $tools:" "  $pinned"
    logged pip python3 -m venv --clear "$tools/venv" || die "python3 cannot make an environment."
    logged pip "$tools/venv/bin/pip" install --requirement "$list" ||
      die "pip failed. Mend what it reports, and run this again."
    # The environment's own python3 must not hide the system's, which has the packages.
    mkdir -p "$tools/bin"
    cut -d = -f 1 <<<"$pinned" | xargs -I {} ln -sf ../venv/bin/{} "$tools/bin/"
    echo "$tools $pinned" >"$tools/stamp"
  fi
  PATH=$tools/bin:$PATH
}
