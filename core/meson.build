subdir('analysis')

# Tests link this one, to reach what the shared library hides.
core_lib = static_library(
  'nd-core',
  [
    'colour.c',
    'map.c',
    'recipe.c',
    'engine/device.c',
    'engine/engine.c',
    'engine/models.c',
    'engine/registry.c',
    'engine/trial.c',
    'render/bin.c',
    'render/fixed.c',
    'render/gains.c',
    'render/gather.c',
    'render/guide.c',
    'render/lossy.c',
    'render/parameters.c',
    'render/patch.c',
    'render/plain.c',
    'render/render.c',
    'render/schedule.c',
    'sensor/cfa-text.c',
    'sensor/cfa.c',
    'sensor/lens.c',
    'sensor/mosaic.c',
    'settings/layout.c',
    'settings/settings.c',
    'settings/special.c',
    'settings/table.c',
    'settings/text.c',
    'stages/chain.c',
    'stages/detail.c',
    'stages/flux.c',
    'stages/frame.c',
    analysis_sources,
    weights_resource,
  ],
  dependencies: [net_dep, cpu_dep, dependency('gmodule-no-export-2.0')],
)
core_dep = declare_dependency(link_with: core_lib, dependencies: [net_dep, cpu_dep])

library = shared_library(
  meson.project_name(),
  link_whole: core_lib,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
# Windows would not find the DLL from a host's folder for plug-ins.
library_dep = declare_dependency(link_with: on_windows ? core_lib : library, dependencies: base_dep)

import('pkgconfig').generate(
  library,
  description: 'Demosaics and denoises sensor mosaics with a neural network',
  requires: 'gio-2.0',
)
