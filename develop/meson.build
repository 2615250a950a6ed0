# Apart from the rest, so that a front end can use it without linking the formats' libraries.
values_lib = static_library('nd-values', ['defaults.c'], dependencies: library_dep)
values_dep = declare_dependency(link_with: values_lib, dependencies: library_dep)

develop_lib = static_library(
  'nd-develop',
  [
    'camera-file.c',
    'profiles.c',
    'upright.c',
    'calibration/calibration.c',
    'calibration/flat.c',
    'calibration/frame.c',
  ],
  c_args: get_option('optimization') == '2' ? ['-O3'] : [],
  dependencies: [io_dep, values_dep],
)
develop_dep = declare_dependency(link_with: develop_lib, dependencies: [io_dep, values_dep])
