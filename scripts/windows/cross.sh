# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Cross-builds libraries for Windows into $prefix, each once. ND_JOBS limits the compilers at work.

: "${top:?}" "${cache:?}"
# shellcheck source=scripts/lib/sources.sh
source "$top/scripts/lib/sources.sh"

mingw=x86_64-w64-mingw32ucrt
jobs=${ND_JOBS:-$(nproc)}
archives=()

# begin_cross FOLDER: what follows is built there. Sets $windows, $prefix and $cross_files.
begin_cross() {
  windows=$(realpath -m "$1")
  prefix=$windows/prefix
  cross_files=(--cross-file "$top/packaging/windows/cross.ini" --cross-file "$windows/prefix.ini")
  [[ $windows != *[[:space:]]* ]] || die "some libraries do not build in a path with a space."
  mkdir -p "$prefix"/{bin,include,lib/pkgconfig} "$windows"/{built,licences}
  cat >"$windows/prefix.ini" <<EOF
[constants]
linking = ['-L$prefix/lib', '-static-libgcc', '-static-libstdc++']
[properties]
pkg_config_libdir = '$prefix/lib/pkgconfig:$prefix/share/pkgconfig'
needs_exe_wrapper = true
[built-in options]
c_args = ['-I$prefix/include']
cpp_args = ['-I$prefix/include']
c_link_args = linking
cpp_link_args = linking
EOF
}

# These three build the source in the current folder, at -O$level.

with_meson() {
  meson setup cross-build "${cross_files[@]}" --prefix "$prefix" --libdir lib --wrap-mode nofallback \
    -Dauto_features=disabled -Ddebug=false -Doptimization="${level:?}" -Dwarning_level=0 "$@"
  # Only what is installed, which leaves out tests and examples.
  meson introspect cross-build --targets | jq -r '.[] | select(.installed) | .filename[]' |
    sed 's|.*/cross-build/||' | xargs ninja -C cross-build -j "$jobs"
  meson install -C cross-build --no-rebuild --quiet
}

with_cmake() {
  PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig cmake -B cross-build -G Ninja -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DCMAKE_{FIND_ROOT_PATH,INSTALL_PREFIX}="$prefix" \
    -DCMAKE_C_COMPILER="$mingw-gcc" -DCMAKE_CXX_COMPILER="$mingw-g++" \
    -DCMAKE_RC_COMPILER="$mingw-windres" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O$level -DNDEBUG -w" \
    -DCMAKE_INSTALL_LIBDIR:PATH=lib -DBUILD_SHARED_LIBS=OFF "$@"
  ninja -C cross-build -j "$jobs" install
}

with_configure() {
  PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig sh ./configure --host "$mingw" --prefix "$prefix" \
    --disable-dependency-tracking {C,CXX}FLAGS="-O$level -w" "$@"
  make -j "$jobs" install
}

# describe NAME VERSION LIBS [CFLAGS]: for a library that brings no usable pkg-config file.
describe() {
  printf '%s\n' "prefix=$prefix" "libdir=$prefix/lib" "Name: $1" "Description: $1" "Version: $2" \
    "Libs: -L$prefix/lib $3" "Cflags: -I$prefix/include ${4-}" >"$prefix/lib/pkgconfig/$1.pc"
}

# cross_build NAME ARCHIVE: unpacks it and calls the function build_NAME there. It does so again
# only when that function or the archive changes. $archives gathers them all.
cross_build() {
  local recipe=build_${1//[-+.]/_} folder=$windows/work/$1 state status
  state="$(declare -f "$recipe") $(cksum <"$2")"
  archives+=("$2")
  ! holds "$windows/built/$1" "$state" || return 0
  say "Building $1 for Windows."
  rm -rf "$folder" "$windows/licences/$1"
  mkdir -p "$folder" "$windows/licences/$1"
  tar -C "$folder" --strip-components 1 --no-same-owner -xf "$2"
  find -L "$folder" -maxdepth 1 -type f -iregex '.*/\(copying\|copyright\|licen[cs]e\)[^/]*' \
    -exec cp -t "$windows/licences/$1" {} +
  # In a condition, the recipe would carry on after a command that fails.
  set +e
  (
    set -e
    cd "$folder"
    "$recipe"
  ) </dev/null >"$cache/windows-$1.log" 2>&1
  status=$?
  set -e
  ((status == 0)) || die "$1 does not build. See $cache/windows-$1.log."
  echo "$state" >"$windows/built/$1"
  rm -rf "$folder"
}

# cross_build_all NAME/SUITE...
cross_build_all() {
  local entry archive
  for entry; do
    archive=$(source_archive "${entry%/*}" "${entry#*/}")
    cross_build "${entry%/*}" "$archive"
  done
}
