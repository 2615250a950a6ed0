plug_in_sources = files(
  'arguments.c',
  'commit.c',
  'files.c',
  'filter.c',
  'load.c',
  'main.c',
  'memo.c',
  'mosaic-layer.c',
  'pixels.c',
  'report.c',
  'result.c',
  'target.c',
)

subdir('neural-demosaic')
