adapt_deps = [io_dep, dependency('json-glib-1.0')]
adapt_lib = static_library(
  'nd-adapt',
  ['darktable.c', 'entry.c', 'plot.c', 'profile.c', 'profiler.c', 'readings.c'],
  dependencies: adapt_deps,
)
adapt_dep = declare_dependency(link_with: adapt_lib, dependencies: adapt_deps)
