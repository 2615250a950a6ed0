# Apart from the rest, so that a front end can use it without linking the formats' libraries.
values_lib = static_library('nd-values', ['defaults.c', 'values.c'], dependencies: library_dep)
values_dep = declare_dependency(link_with: values_lib, dependencies: library_dep)

io_libraries = [
  dependency('gexiv2', version: '>= 0.14'),
  dependency('lcms2'),
  dependency('libjpeg'),
  dependency('libpng'),
  dependency('libraw_r', version: '>= 0.21').partial_dependency(includes: true, compile_args: true),
  # Its pkg-config file would link OpenMP and lcms2's plug-ins besides.
  cc.find_library('raw_r'),
  dependency('libtiff-4', version: '>= 4.5'),
  dependency('zlib'),
]

io_lib = static_library(
  'nd-io',
  [
    'bands.c',
    'cameras-xml.c',
    'cameras.c',
    'dng-colour.c',
    'dng-decode.c',
    'dng-opcodes.c',
    'dng-read.c',
    'dng-tiles.c',
    'dng-write.c',
    'frame.c',
    'icc.c',
    'ifd-read.c',
    'ifd-write.c',
    'jpeg-write.c',
    'levels.c',
    'ljpeg-decode.c',
    'ljpeg-encode.c',
    'matrix.c',
    'metadata.c',
    'output.c',
    'png-read.c',
    'png-write.c',
    'pnm.c',
    'provenance.c',
    'raw-describe.c',
    'raw.c',
    'read.c',
    'samples.c',
    'stretch.c',
    'tiff-open.c',
    'tiff-read.c',
    'tiff-write.c',
    'upright.c',
    'write.c',
  ],
  # The loops that filter and encode pixels need the vectoriser.
  c_args: get_option('optimization') == '2' ? ['-O3'] : [],
  dependencies: [library_dep, io_libraries],
)
io_dep = declare_dependency(link_with: io_lib, dependencies: [library_dep, values_dep])
