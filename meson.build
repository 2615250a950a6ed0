project(
  'neural-demosaic',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.3',
  default_options: [
    'c_std=gnu11',
    'buildtype=debugoptimized',
    'warning_level=2',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-fvisibility=hidden',
    '-fno-math-errno',
    '-fno-trapping-math',
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
  ),
  language: 'c',
)

on_windows = host_machine.system() == 'windows'
on_macos = host_machine.system() == 'darwin'
if on_windows
  add_project_arguments('-DND_API=__declspec(dllexport)', language: 'c')
  # GCC spills AVX registers as if Windows' stack were aligned for them.
  add_project_arguments(cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move'), language: 'c')
endif

fs = import('fs')
module_dir = get_option(on_windows ? 'bindir' : 'libdir') / meson.project_name()
command_dir = get_option('prefix') / get_option('bindir')
library_dir = get_option('prefix') / get_option('libdir')
# Given the way from a binary to the library, this lets an installation be moved as a whole.
origin = on_macos ? '@loader_path' : '$ORIGIN'
rpath_form = get_option('prefix') == '/usr' ? '' : origin + '/@0@'

config = configuration_data()
config.set_quoted('ND_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('ND_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted(
  'ND_MODULE_SUFFIX',
  {'windows': 'dll', 'darwin': 'dylib'}.get(host_machine.system(), 'so'),
)
configure_file(output: 'config.h', configuration: config)

common_dep = declare_dependency(
  include_directories: include_directories('.', 'include'),
  dependencies: [dependency('gio-2.0', version: '>= 2.74'), cc.find_library('m', required: false)],
)

subdir('include')
subdir('base')
subdir('net')
subdir('cpu')
subdir('weights')
subdir('core')
subdir('gpu')
subdir('io')
subdir('develop')
subdir('adapt')
subdir('cli')

# Declared here so that it lands at the top of the build folder.
command = executable(
  meson.project_name(),
  cli_sources,
  dependencies: [cli_deps, program_dep],
  install: true,
  install_rpath: rpath_form.format(fs.relative_to(library_dir, command_dir)),
)

subdir('ui')
subdir('plugin')
subdir('data')
subdir('po')
if get_option('tests')
  subdir('bench')
  subdir('tests')
endif
