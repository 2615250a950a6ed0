# GIMP runs only a plug-in that lies in a folder of its own name. With this one, the build's
# plugin/gimp can go into GIMP's plug-in path as it is.
plug_in_dir = library_dir / 'gimp' / '3.0' / 'plug-ins' / 'neural-demosaic'
if get_option('plug_in_dir') != ''
  plug_in_dir = get_option('prefix') / get_option('plug_in_dir')
endif
plug_in = executable(
  'neural-demosaic',
  plug_in_sources,
  dependencies: [ui_dep, develop_dep, gegl_attach_dep, gexiv2_dep, program_dep],
  win_subsystem: 'windows',
  install: true,
  install_dir: plug_in_dir,
  install_rpath: rpath_form.format(fs.relative_to(library_dir, plug_in_dir)),
)
host_links += [[dependency('gimp-3.0').get_variable('gimplibdir') / 'plug-ins', plug_in_dir]]
