# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Downloads source archives from Debian, with lists of its own, into $sources.

: "${top:?}" "${cache:?}" "${debian_keys:?}"
sources=$cache/sources

source_apt() { own_apt "$sources/apt" "$@"; }

# list_sources SUITE
list_sources() {
  local mirror
  mirror=$(debian_mirror)
  mkdir -p "$sources/apt"
  echo "deb-src [signed-by=$debian_keys] ${mirror:-http://deb.debian.org/debian} $1 main" >"$sources/apt/list"
  logged sources source_apt --error-on=any --no-list-cleanup update ||
    die "the list of sources of Debian's $1 did not arrive."
}

# source_archive NAME SUITE: prints the path of the archive. The lists' signature vouches for it.
source_archive() {
  local folder=$sources/$1-$2 address name sum
  if ! compgen -G "$folder/*.tar.*" >/dev/null; then
    list_sources "$2"
    read -r address name _ sum < <(
      source_apt source --print-uris --only-source "$1/$2" | grep -E "^'.*\.orig\.tar\.[a-z0-9]+' "
    ) || die "Debian's $2 has no source of $1."
    mkdir -p "$folder"
    logged sources /usr/lib/apt/apt-helper download-file "${address//\'/}" "$folder/partial" "$sum" ||
      die "the source of $1 did not arrive."
    mv "$folder/partial" "$folder/$name"
  fi
  compgen -G "$folder/*.tar.*"
}

# copy_debian_sources FOLDER NAME=VERSION...: whole source packages, with Debian's patches, from the
# suites that this system installs from.
copy_debian_sources() {
  local folder=$1 kept=$sources/packages entry missing=()
  shift
  mkdir -p "$kept"
  apt-get indextargets --format "deb-src [signed-by=$debian_keys] \$(REPO_URI) \$(RELEASE) main" \
    'Origin: Debian' 'Identifier: Packages' | sort -u >"$kept/list"
  logged sources own_apt "$kept" --error-on=any update || die "Debian's lists of sources did not arrive."
  for entry; do
    mkdir -p "$kept/$entry"
    if (cd "$kept/$entry" && logged sources own_apt "$kept" source --download-only --only-source "$entry"); then
      cp "$kept/$entry"/* "$folder"
    else
      missing+=("$entry")
    fi
  done
  ((${#missing[@]} == 0)) || die "these sources did not arrive: ${missing[*]}
Upgrade the system's packages, or put each one's files into $kept/NAME=VERSION, and run this again."
}
