# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Configures and builds with Meson, and says nothing when all is up to date.

: "${top:?}" "${cache:?}"

# configure FOLDER OPTION...: does so only for a folder that is new, was cut off or has moved, or
# when CUDA has come or gone.
configure() {
  local folder=$1 situation wipe=()
  shift
  situation="$top $folder $(command -v nvcc || true)"
  [[ -f $folder/build.ninja ]] && holds "$folder/configured" "$situation" && return
  [[ ! -d $folder/meson-private ]] || wipe=(--wipe)
  logged "${folder##*/}-meson" meson setup "${wipe[@]}" "$@" "$folder" "$top" ||
    die "meson cannot configure the build."
  echo "$situation" >"$folder/configured"
}

# Builds the product, without tests, in $1 (with further options for meson).
build_product() {
  local folder=$1 log=${1##*/}-ninja
  shift
  lock
  [[ -f $folder/built ]] || say "Building in $folder. With CUDA this takes a few minutes."
  configure "$folder" -Dtests=false "$@"
  (($# == 0)) || logged options meson configure "$folder" "$@" || die "meson refuses an option."
  if ! logged "$log" ninja -C "$folder"; then
    # An nvcc that does not suit the compiler should not cost the user the whole program.
    grep -q '^FAILED: .*gpu/' "$cache/$log.log" || die "the build failed."
    say "The GPU engines do not build here, so they are left out. See docs/project/building.md."
    meson configure "$folder" -Dcuda=disabled -Dcudnn=disabled >/dev/null
    logged "$log" ninja -C "$folder" || die "the build failed."
  fi
  [[ -f $folder/built ]] || touch "$folder/built"
  unlock
}
