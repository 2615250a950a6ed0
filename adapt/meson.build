adapt_lib = static_library(
  'nd-adapt',
  [
    'camera.c',
    'checkpoint.c',
    'crops.c',
    'darks.c',
    'darktable.c',
    'entry.c',
    'fringes.c',
    'plot.c',
    'profile.c',
    'profiler.c',
    'readings.c',
    'simulate.c',
    'supply.c',
    'truth.c',
    'tuner.c',
  ],
  dependencies: [develop_dep, net_dep],
)
adapt_dep = declare_dependency(link_with: adapt_lib, dependencies: [develop_dep, net_dep])
