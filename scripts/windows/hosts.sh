# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# gimp-console and darktable's Lua for Windows, for the tests. No download carries any of this. That
# GIMP has no windows, MyPaint brushes or extensions, so their libraries are stand-ins.

: "${mingw:?}" "${prefix:?}" "${imports:?}"

# One variant of each function will do, in place of one for each generation of processors.
without_variants() {
  sed -i "s/^host_cpu_family = .*/host_cpu_family = 'plain'/" meson.build
}

build_freetype() { with_meson; }

build_fontconfig() { with_meson -Dcache-build=disabled; }

build_pixman() { with_meson; }

build_cairo() { with_meson -D{freetype,fontconfig,png,glib}=enabled; }

build_fribidi() { with_meson -D{docs,bin,tests}=false; }

build_harfbuzz() {
  sed -i '/^libharfbuzz_subset = /,/^)/ s/install: true/install: false/' src/meson.build
  with_meson -D{freetype,gdi}=enabled --unity on --unity-size 100
}

build_pango1_0() {
  sed -i "/^subdir('\(utils\|tools\)')/d" meson.build
  with_meson -D{cairo,fontconfig,freetype}=enabled -Dbuild-{testsuite,examples}=false
}

build_gdk_pixbuf() {
  with_meson -Dpng=enabled -Dbuiltin_loaders=png -D{man,tests,installed_tests,gio_sniffing}=false
}

build_babl() {
  without_variants
  with_meson -Dwith-docs=false -Denable-{gir,vapi,mmx,sse}=false
}

build_gegl() {
  without_variants
  sed -i "/^subdir('\(bin\|examples\|tests\|perf\|po\|docs\)')/d" meson.build
  with_meson -Dcairo=enabled -D{docs,introspection}=false --wrap-mode nodownload
}

build_gimp() {
  local name
  for name in atk exiv2 gobject-introspection-1.0 mypaint-brushes-1.0 librsvg-2.0 bzip2 \
    liblzma poppler-{glib,data} gtk+-3.0; do
    describe "$name" 99 ''
  done
  echo targets=win32 >>"$prefix/lib/pkgconfig/gtk+-3.0.pc"
  sed -i "s/^if not pygobject_found/if false/; s/find_program('xsltproc')/find_program('false')/
    /^subdir('\(tools\|po.*\|data\|desktop\|menus\|themes\|gimp-data\|libgimpwidgets\)')/d
    /^subdir('\(extensions\|modules\|plug-ins\|build.windows\)')/d; /^subdir('app')/q" meson.build
  sed -i '/^libgimpui = /,$d' libgimp/meson.build
  sed -i '/^  \(cursors\|pickers\|icons_core\)_sources,/d' app/core/meson.build
  sed -i '/^test(/,$d' app/config/meson.build
  sed -i "/^subdir('\(actions\|dialogs\|display\|gui\|menus\|propgui\|tools\|widgets\|tests\)')/d
    /gimpdbusservice_gen\|console_rc_file/d; /^libapp = /,/^)/d; /^libapp_dep = /,/^)/d
    /^gui_libapps = /,/^endif/d; /^gimpmain_exe = /,\$d" app/meson.build
  with_meson -D{vector-icons,libunwind,libbacktrace}=false -Dcheck-update=no \
    --pkg-config-path "$prefix/stand-ins"
}

build_lua5_4() {
  rm src/luac.c
  "$mingw-gcc" -o "$prefix/bin/lua.exe" src/*.c
}

# provide_hosts FOLDER: builds them into FOLDER/prefix, on a copy of the carried libraries.
provide_hosts() {
  # shellcheck disable=SC2034 # The recipes read it.
  local level=0 carried=$prefix
  import_package libmypaint '' mypaint
  import_package appstream-glib gio-2.0 appstream-glib
  import_package libarchive '' archive
  begin_cross "$1"
  cp -Rpu "$carried"/{bin,include,lib} "$prefix"
  cp -pu "/usr/$mingw/lib"/*.dll "$(dirname "$("$mingw-gcc" -print-libgcc-file-name)")"/*.dll "$prefix/bin"
  cp -pu /usr/include/archive{,_entry}.h "$prefix/include"
  mkdir -p "$prefix/stand-ins"
  cp "$imports"/lib/pkgconfig/{libmypaint,appstream-glib,libarchive}.pc "$prefix/stand-ins"
  cp -pu "$imports"/bin/lib{mypaint,appstream,archive,g[dt]k-3,gimpui,gimpwidgets}* "$prefix/bin"
  cross_build_all {freetype,fontconfig,pixman,cairo,fribidi,harfbuzz,pango1.0,gdk-pixbuf}/trixie \
    {babl,gegl,gimp,lua5.4}/trixie
}
