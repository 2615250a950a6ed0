# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the packaging scripts share. Each builds from nothing, in a folder that it then removes.

: "${top:?}" "${cache:?}"

# begin_package: sets $version, $work and $dist.
# shellcheck disable=SC2034 # They are the caller's.
begin_package() {
  version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$top/meson.build")
  dist=$(realpath -m "${ND_DIST:-$top/dist}")
  umask 022
  mkdir -p "$cache" "$dist"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  say "Building in $work. With CUDA this takes a few minutes."
}

# finish_package FILE: it appears in $dist whole or not at all, and its path is printed.
finish_package() {
  local name=${1##*/}
  cp "$1" "$dist/.$name"
  mv "$dist/.$name" "$dist/$name"
  echo "$dist/$name"
}

# source_of PACKAGE: prints NAME=VERSION.
# shellcheck disable=SC2016 # The fields are dpkg-query's.
source_of() { dpkg-query --show --showformat '${source:Package}=${source:Version}\n' "$1"; }
