# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# To link with GIMP's DLLs takes only their names and headers, which are those of this system's
# GIMP. So each library gets a stand-in, whose functions do nothing. No download carries one.

: "${windows:?}" "${mingw:?}"
imports=$windows/imports

# stand_in NAME: the system's libNAME.so.N becomes libNAME-N.dll, as it is called on Windows.
stand_in() {
  local library name made
  library=$(cc -print-file-name="lib$1.so")
  name=$(objdump -p "$library" | sed -n 's/^ *SONAME *\(.*\)\.so\.\(.*\)/\1-\2.dll/p')
  made=$imports/lib/lib$1.dll.a
  [[ ! $made -nt $library || ! $made -nt ${BASH_SOURCE[0]} ]] || return 0
  # Without type 32 a function passes for data, and a call of it fails when the caller is loaded.
  {
    nm --dynamic --defined-only --without-symbol-versions "$library" |
      awk '$2 == "T" && $3 !~ /^_/ { print ".globl " $3 "; .def " $3 "; .scl 2; .type 32; .endef; " $3 ":" }'
    printf '%s\n' 'xor %eax, %eax' ret
  } | "$mingw-gcc" -shared -x assembler - -o "$imports/bin/$name" \
    -Wl,--export-all-symbols,--out-implib,"$made"
}

# import_package PACKAGE REQUIRES LIBRARY...
import_package() {
  local package=$1 requires=$2 library flags
  shift 2
  for library; do stand_in "$library"; done
  # The headers of what is really built must be those of that build.
  flags=$(pkg-config --cflags-only-I "$package" | tr ' ' '\n' |
    grep -vE '[-]linux-gnu$|glib-2.0|gio-unix|libmount|blkid|libpng|json-glib|gexiv2' | xargs)
  printf '%s\n' "gimplibdir=$imports" "pluginsdir=$imports" "Name: $package" "Description: stand-in" \
    "Version: $(pkg-config --modversion "$package")" "Requires: $requires" \
    "Libs: -L$imports/lib ${*/#/-l}" "Cflags: $flags" >"$imports/lib/pkgconfig/$package.pc"
}

provide_imports() {
  mkdir -p "$imports"/{bin,lib/pkgconfig}
  import_package cairo '' cairo
  import_package pango gobject-2.0 pango-1.0
  import_package pangocairo 'pango cairo' pangocairo-1.0
  import_package gdk-pixbuf-2.0 gio-2.0 gdk_pixbuf-2.0
  import_package gtk+-3.0 'pangocairo gdk-pixbuf-2.0' gtk-3 gdk-3
  import_package babl-0.1 '' babl-0.1
  import_package gegl-0.4 'babl-0.1 gmodule-no-export-2.0 json-glib-1.0' gegl-0.4
  import_package gimp-3.0 'gegl-0.4 gexiv2 pangocairo gdk-pixbuf-2.0' gimp{,base,color,config,math}-3.0
  import_package gimpui-3.0 'gimp-3.0 gtk+-3.0' gimp{ui,widgets}-3.0

  # The drivers are opened at run time, so their headers are all that the engines need.
  mkdir -p "$imports/include"
  cp -Rpu /usr/include/{vulkan,vk_video} "$imports/include"
  printf '%s\n' 'Name: vulkan' 'Description: headers' "Version: $(pkg-config --modversion vulkan)" \
    "Cflags: -I$imports/include" >"$imports/lib/pkgconfig/vulkan.pc"
}
