base_deps = [common_dep, dependency('json-glib-1.0')]

base_lib = static_library(
  'nd-base',
  ['error.c', 'i18n.c', 'json.c', 'parallel.c', 'posix.c', 'quantile.c'],
  dependencies: [base_deps, dependency('dl')],
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_deps)
