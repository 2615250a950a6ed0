cli_sources = files(
  'adapt.c',
  'adapt-files.c',
  'adapt-result.c',
  'arguments-file.c',
  'console.c',
  'develop.c',
  'devices.c',
  'engines.c',
  'flags.c',
  'info.c',
  'interrupt.c',
  'json.c',
  'main.c',
  'options.c',
  'profile.c',
  'workers.c',
)
cli_deps = [adapt_dep]
