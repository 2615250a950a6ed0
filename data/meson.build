# Both are made from --help, so that neither can fall behind the command.
if not meson.can_run_host_binaries()
  subdir_done()
endif

from_help = [find_program('from_help.py'), command, '@INPUT@', '@OUTPUT@']
custom_target(
  input: 'neural-demosaic.1.in',
  output: 'neural-demosaic.1',
  command: from_help,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
custom_target(
  input: 'completion.bash',
  output: 'neural-demosaic.bash',
  command: from_help,
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
