base_lib = static_library(
  'nd-base',
  ['error.c', 'i18n.c', 'parallel.c', 'posix.c', 'quantile.c'],
  dependencies: [common_dep, dependency('dl')],
)
base_dep = declare_dependency(link_with: base_lib, dependencies: common_dep)
