# An extension for Flathub's GIMP 3. UNTESTED: it has never been built. See docs/project/building.md.
id: org.gimp.GIMP.Plugin.NeuralDemosaic
branch: '3'
runtime: org.gimp.GIMP
runtime-version: stable
# It must be the one that GIMP was built with: flatpak info --show-sdk org.gimp.GIMP
sdk: org.gnome.Sdk//50
build-extension: true
appstream-compose: false
separate-locales: false
build-options:
  prefix: /app/extensions/NeuralDemosaic
  prepend-pkg-config-path: /app/extensions/NeuralDemosaic/lib/pkgconfig
  prepend-ld-library-path: /app/extensions/NeuralDemosaic/lib
cleanup: [/include, /lib/cmake, /lib/pkgconfig, /share/man, '*.a', '*.la']

modules:
  - name: libraw
    config-opts: [--disable-examples, --disable-static, --disable-openmp]
    sources:
      - type: git
        url: https://github.com/LibRaw/LibRaw.git
        tag: 0.22.2
        commit: b93f6e45c194f5df9b02a43b1af9a54b4f41f33f
      - type: shell
        commands: [autoreconf --install]

  - name: libdeflate
    buildsystem: cmake-ninja
    config-opts: [-DCMAKE_INSTALL_LIBDIR=lib, -DLIBDEFLATE_BUILD_GZIP=OFF]
    sources:
      - type: git
        url: https://github.com/ebiggers/libdeflate.git
        tag: v1.25
        commit: c8c56a20f8f621e6a966b716b31f1dedab6a41e3

  # GIMP has the library, but not its headers.
  - name: cfitsio
    buildsystem: cmake-ninja
    config-opts: [-DCMAKE_INSTALL_LIBDIR=lib, -DUTILS=OFF, -DTESTS=OFF, -DUSE_CURL=OFF]
    sources:
      - type: archive
        url: https://github.com/HEASARC/cfitsio/archive/refs/tags/cfitsio-4.6.4.tar.gz
        sha256: fb09b18638b0a71fa3c2612aac4fafd29cae8642266ba690803eb95f037a5268

  # The SDK has no nvcc, so there is no GPU engine.
  - name: neural-demosaic
    buildsystem: meson
    config-opts:
      - --libdir=lib
      - -Dtests=false
      - -Dgimp=enabled
      - -Dplug_in_dir=plug-ins/neural-demosaic
    sources:
      - type: git
        path: ../..
        branch: main
