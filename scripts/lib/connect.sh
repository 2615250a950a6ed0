# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Shows one user's installation to GIMP, GEGL and darktable, and removes it again. scripts/install
# and the archive's installer share this, so each replaces what the other has installed.

prefix=$HOME/.local
config=${XDG_CONFIG_HOME:-$HOME/.config}
manifest=$prefix/share/neural-demosaic/installed-files
operation_link=${XDG_DATA_HOME:-$prefix/share}/gegl-0.4/plug-ins/neural-demosaic
luarc=$config/darktable/luarc
mark='-- added by Neural Demosaic'

uninstall() {
  local path paths
  if [[ -f $luarc ]]; then sed -i --follow-symlinks "/$mark\$/d" "$luarc"; fi
  # Each new GIMP has copied the plug-in's folder into its own profile.
  rm -rf -- "$config"/GIMP/3.*/plug-ins/neural-demosaic "$operation_link"
  [[ -f $manifest ]] || return 0
  mapfile -t paths <"$manifest"
  rm -f -- "${paths[@]}" "$manifest"
  # Only the folders that bear our name are ours to remove.
  for path in "${paths[@]}" "$manifest"; do
    while path=${path%/*} && [[ ${path#"$prefix"} != "$path" ]] &&
      [[ ${path#"$prefix"} == */neural-demosaic* ]]; do
      rmdir "$path" 2>/dev/null || break
    done
  done
}

# copy_tree FROM TO: notes each file for uninstall.
copy_tree() {
  local path
  mkdir -p "${manifest%/*}" "$2"
  find "$1" ! -type d -printf '%P\n' | while read -r path; do echo "$2/$path"; done >>"$manifest"
  cp -RP --remove-destination "$1/." "$2"
}

# connect_gimp PLUG-IN OPERATION'S-FOLDER. A new GIMP copies the old one's plug-ins, following
# links, which would part ours from its library. A script that starts it can be copied anywhere.
connect_gimp() {
  local version profile starter
  version=$(gimp-console --version 2>/dev/null | grep -o -m 1 ' 3\.[0-9]*') || true
  # GIMP takes over an older version's settings only if it makes the profile itself.
  if [[ -n $version && ! -d $config/GIMP/${version# } ]]; then
    gimp-console --no-interface --no-data --no-fonts --quit </dev/null &>/dev/null || true
  fi
  for profile in "$config"/GIMP/3.*; do
    if [[ ! -d $profile ]]; then
      echo "GIMP 3 has no profile yet. To add the plug-in, start GIMP once and install again." >&2
      return
    fi
    starter=$profile/plug-ins/neural-demosaic/neural-demosaic
    mkdir -p "${starter%/*}"
    printf '#!/bin/sh\nexec %s "$@"\n' "'${1//\'/\'\\\'\'}'" >"$starter"
    chmod +x "$starter"
  done
  # A link to the folder, unlike one to the file, keeps the way from the file to the library.
  mkdir -p "${operation_link%/*}"
  ln -s "$2" "$operation_link"
}

# connect_darktable INSTALLATION
connect_darktable() {
  mkdir -p "${luarc%/*}"
  if [[ -s $luarc && -n $(tail -c 1 "$luarc") ]]; then echo >>"$luarc"; fi
  echo "dofile [[$1/share/neural-demosaic/darktable/neural-demosaic.lua]] $mark" >>"$luarc"
}
