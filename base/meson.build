base_deps = [common_dep, dependency('json-glib-1.0')]

glib_locks = get_option('b_sanitize') == 'thread' ? ['../tests/trust/glib-locks.c'] : []

base_lib = static_library(
  'nd-base',
  glib_locks,
  ['clipping.c', 'error.c', 'i18n.c', 'json.c', 'memory.c', 'parallel.c', 'posix.c', 'quantile.c', 'text.c'],
  dependencies: [base_deps, dependency('dl')],
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_deps)
