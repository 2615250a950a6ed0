# darktable has no folder that it searches: a line in the user's luarc loads the script from here.
script_dir = get_option('prefix') / get_option('datadir') / meson.project_name() / 'darktable'
parts_dir = script_dir / 'neural_demosaic'

install_data('neural-demosaic.lua', install_dir: script_dir)
install_data(
  'neural_demosaic/blob.lua',
  'neural_demosaic/command.lua',
  'neural_demosaic/controls.lua',
  'neural_demosaic/detail.lua',
  'neural_demosaic/dng.lua',
  'neural_demosaic/history.lua',
  'neural_demosaic/raws.lua',
  'neural_demosaic/inflate.lua',
  'neural_demosaic/lens.lua',
  'neural_demosaic/library.lua',
  'neural_demosaic/masks.lua',
  'neural_demosaic/shell.lua',
  'neural_demosaic/translate.lua',
  install_dir: parts_dir,
)
configure_file(
  input: 'neural_demosaic/paths.lua.in',
  output: 'paths.lua',
  configuration: {
    'COMMAND': fs.relative_to(command_dir, parts_dir) / meson.project_name(),
    'LOCALE': fs.relative_to(get_option('prefix') / get_option('localedir'), parts_dir),
  },
  install_dir: parts_dir,
)
