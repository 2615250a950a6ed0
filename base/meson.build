base_deps = [common_dep, dependency('json-glib-1.0')]

glib_locks = get_option('b_sanitize') == 'thread' ? ['../tests/trust/glib-locks.c'] : []

platform = on_windows ? 'windows.c' : 'posix.c'

base_lib = static_library(
  'nd-base',
  glib_locks,
  ['clipping.c', 'error.c', 'i18n.c', 'json.c', 'memory.c', 'parallel.c', platform, 'quantile.c', 'text.c'],
  dependencies: [base_deps, on_windows ? [] : dependency('dl')],
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_deps)

# What each program needs on Windows: long paths, UTF-8, as much stack as on Linux, and no DLL of
# the compiler's, since GIMP is built with another.
program_dep = declare_dependency()
if on_windows
  program_dep = declare_dependency(
    sources: import('windows').compile_resources('program.rc', depend_files: 'program.manifest'),
    link_args: ['-Wl,--stack,0x800000', '-static'],
  )
endif
