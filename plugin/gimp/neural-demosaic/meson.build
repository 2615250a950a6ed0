# GIMP runs only a plug-in that lies in a folder of its own name. With this one, the build's
# plugin/gimp can go into GIMP's plug-in path as it is.
plug_in = executable(
  'neural-demosaic',
  plug_in_sources,
  dependencies: [ui_dep, io_dep, dependency('gexiv2', include_type: 'system')],
  install: true,
  install_dir: get_option('libdir') / 'gimp' / '3.0' / 'plug-ins' / 'neural-demosaic',
)
