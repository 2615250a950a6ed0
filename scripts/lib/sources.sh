# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Downloads upstream's source archives from Debian, with lists of its own, into $sources.

: "${top:?}" "${cache:?}"
sources=$cache/sources

source_apt() {
  apt-get -o "Dir::Etc::SourceList=$sources/apt/sources.list" -o Dir::Etc::SourceParts=/nonexistent \
    -o "Dir::State::Lists=$sources/apt/lists" -o "Dir::Cache=$sources/apt" "$@"
}

# list_sources SUITE
list_sources() {
  local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg
  mirror=$(debian_mirror)
  mkdir -p "$sources/apt/lists/partial"
  echo "deb-src [signed-by=$keys] ${mirror:-http://deb.debian.org/debian} $1 main" \
    >"$sources/apt/sources.list"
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
