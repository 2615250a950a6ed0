# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Chooses the LibRaw that a Linux package links in: the packager's, conda-forge's or the system's.

: "${top:?}" "${cache:?}"

# read_package_arguments ARGUMENT...: sets $libraw, and $options for meson.
# shellcheck disable=SC2034 # They are for the caller and for set_up.
read_package_arguments() {
  libraw=
  if [[ ${1-} == --libraw && -d ${2-} ]]; then
    libraw=$(realpath "$2")
    shift 2
  else
    wants_libraw=yes
  fi
  [[ ${1--D} == -D* ]] || die "takes --libraw and a folder, then options such as -Dgpu_targets=86."
  options=("$@")
}

# build_libraw SOURCE PREFIX: with the makefile that releases and checkouts both have.
build_libraw() {
  say "Building LibRaw."
  mkdir -p "$2"/{lib,include,share/doc/libraw}
  cp -R "$1" "$2/source"
  mkdir -p "$2"/source/{lib,object}
  logged libraw make -C "$2/source" -f Makefile.dist --always-make -j "$(nproc)" lib/libraw_r.a \
    CFLAGS='-O2 -fPIC -fopenmp -I. -w -DUSE_ZLIB -DUSE_JPEG -DUSE_JPEG8' || die "LibRaw does not build."
  cp "$2/source/lib/libraw_r.a" "$2/lib"
  cp -R "$1/libraw" "$2/include"
  cp "$1"/{COPYRIGHT,LICENSE.*} "$2/share/doc/libraw"
}

# offer NAME VERSION LIBS CFLAGS
offer() {
  printf '%s\n' "libdir=$offered/lib" "Name: $1" "Description: The packager's" "Version: $2" \
    "Libs: -L$offered/lib $3" "Cflags: $4" >"$offered/$1.pc"
}

# Each version of libjpeg lays out its structures differently, so all must use LibRaw's.
offer_libjpeg() {
  cp "$libraw"/include/{jconfig,jerror,jmorecfg,jpeglib}.h "$offered/include"
  install -m 644 "$libraw/lib/libjpeg.so.8" "$offered/lib"
  patchelf --remove-rpath "$offered/lib/libjpeg.so.8"
  ln -s libjpeg.so.8 "$offered/lib/libjpeg.so"
  offer libjpeg 8 -ljpeg "-I$offered/include"
  find /usr/share/doc/libjpeg*turbo* -name copyright -exec cp {} "$offered/licences/libjpeg" \; -quit ||
    say "Add libjpeg's licence before you pass the package on."
}

# Offers LibRaw alone to the build, since its prefix may also hold another libtiff or lcms2. Sets
# $offered to the folder of that, whose licences/ and any lib/*.so.* the package must carry.
offer_libraw() {
  local archive version
  if [[ -f $libraw/Makefile.dist ]]; then
    build_libraw "$libraw" "${work:?}/libraw"
    libraw=$work/libraw
  elif [[ -z $libraw && -f $cache/libraw/stamp ]]; then
    libraw=$cache/libraw
  elif [[ -z $libraw ]]; then
    libraw=$(pkg-config --variable prefix libraw_r)
  fi
  archive=$(find "$libraw"/lib* -maxdepth 2 -name libraw_r.a -print -quit 2>/dev/null) || true
  [[ -n $archive && -d $libraw/include/libraw ]] ||
    die "$libraw holds neither libraw_r.a nor LibRaw's source."

  offered=$work/offered
  mkdir -p "$offered"/{lib,include,licences/libraw}
  cp -R "$libraw/include/libraw" "$offered/include"
  cp "$archive" "$offered/lib"
  version=$(sed -En 's/^#define LIBRAW_(MAJOR|MINOR|PATCH)_VERSION +//p' \
    "$offered/include/libraw/libraw_version.h" | paste -s -d .)
  offer libraw_r "$version" -lraw_r "-I$offered/include/libraw"
  find "$libraw"/share/doc/libraw* -iregex '.*/\(copyright\|license\)[^/]*' \
    -exec cp -t "$offered/licences/libraw" {} + || say "Add LibRaw's licence before you pass it on."
  [[ ! -f $libraw/lib/libjpeg.so.8 ]] || offer_libjpeg
  export PKG_CONFIG_PATH=$offered
  say "The package gets LibRaw $version."
}
