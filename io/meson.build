libraw = dependency('libraw_r', version: '>= 0.21')
libraw_dir = libraw.get_variable('libdir')

# GEGL's raw loader brings libraw.so, whose symbols have the same names as libraw_r's. It points
# shared tables at itself, and is then unloaded. So ours is a hidden copy; where there is no
# archive to make one from, libraw.so must stay loaded.
libraw_archive = cc.find_library('raw_r', dirs: libraw_dir, static: true, required: false)
if libraw_archive.found()
  libraw_linked = declare_dependency(
    dependencies: [
      libraw_archive,
      cc.find_library(on_macos ? 'c++' : 'stdc++'),
      cc.find_library('gomp', required: false),
      cc.find_library('ws2_32', required: false),
    ],
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,libraw_r.a'),
  )
else
  both = '-Wl,--push-state,--no-as-needed,-lraw_r,-lraw,--pop-state'
  libraw_linked = declare_dependency(link_args: ['-L' + libraw_dir, on_macos ? '-lraw_r' : both])
endif

# 0.16 deprecates the only functions that take the same arguments in both versions.
gexiv2 = dependency('gexiv2-0.16', 'gexiv2', version: '>= 0.14', include_type: 'system')
gexiv2_dep = declare_dependency(
  dependencies: gexiv2,
  compile_args: gexiv2.version().version_compare('>= 0.16') ? ['-Wno-deprecated-declarations'] : [],
)
io_libraries = [
  dependency('cfitsio'),
  gexiv2_dep,
  dependency('lcms2'),
  dependency('libdeflate'),
  dependency('libjpeg'),
  dependency('libpng'),
  libraw.partial_dependency(includes: true, compile_args: true),
  libraw_linked,
  dependency('libtiff-4', version: '>= 4.5'),
  dependency('zlib'),
]

io_lib = static_library(
  'nd-io',
  [
    'bands.c',
    'estimate.c',
    'job.c',
    'map.c',
    'output.c',
    'read.c',
    'reduce.c',
    'refusals.c',
    'samples.c',
    'source.c',
    'write.c',
    'dng/colour.c',
    'dng/data.c',
    'dng/decode.c',
    'dng/filter.c',
    'dng/layout.c',
    'dng/lens.c',
    'dng/light.c',
    'dng/ljpeg-codes.c',
    'dng/ljpeg-decode.c',
    'dng/ljpeg-encode.c',
    'dng/opcodes.c',
    'dng/read.c',
    'dng/tiles.c',
    'dng/write.c',
    'dump/advice.c',
    'dump/count.c',
    'dump/layout.c',
    'dump/read.c',
    'dump/search.c',
    'dump/survey.c',
    'dump/unpack.c',
    'fits/cards.c',
    'fits/gzip.c',
    'fits/levels.c',
    'fits/read.c',
    'fits/units.c',
    'fits/write.c',
    'metadata/exiv2.c',
    'metadata/icc.c',
    'metadata/lens-makers.c',
    'metadata/lens.c',
    'metadata/metadata.c',
    'metadata/provenance.c',
    'metadata/sidecar.c',
    'picture/jpeg-write.c',
    'picture/photo.c',
    'picture/png-frames.c',
    'picture/png-read.c',
    'picture/png-write.c',
    'picture/pnm.c',
    'picture/ser.c',
    'raw/camera-key.c',
    'raw/cameras-xml.c',
    'raw/cameras.c',
    'raw/codecs.c',
    'raw/describe.c',
    'raw/frame.c',
    'raw/levels.c',
    'raw/makers.c',
    'raw/matrix.c',
    'raw/read.c',
    'tiff/family.c',
    'tiff/ifd-read.c',
    'tiff/ifd-write.c',
    'tiff/ifd.c',
    'tiff/open.c',
    'tiff/pages.c',
    'tiff/read.c',
    'tiff/rows.c',
    'tiff/write.c',
  ],
  # The loops that filter and encode pixels need the vectoriser.
  c_args: get_option('optimization') == '2' ? ['-O3'] : [],
  dependencies: [library_dep, io_libraries],
)
io_dep = declare_dependency(link_with: io_lib, dependencies: library_dep)
