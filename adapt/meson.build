adapt_lib = static_library(
  'nd-adapt',
  ['darktable.c', 'entry.c', 'plot.c', 'profile.c', 'profiler.c', 'readings.c'],
  dependencies: io_dep,
)
adapt_dep = declare_dependency(link_with: adapt_lib, dependencies: io_dep)
