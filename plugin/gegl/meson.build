gegl_dep = dependency('gegl-0.4', version: '>= 0.4.50', include_type: 'system')
gegl_dir = library_dir / 'gegl-0.4' / 'neural-demosaic'
findings_sources = files('findings.c', 'landmarks.c', 'restore.c')

# Through build_rpath, a copy of this file in GEGL's plug-in folder still finds the library.
gegl_module = shared_module(
  'nd-gegl',
  ['blocks.c', 'operation.c', 'pixels.c', 'properties.c', findings_sources],
  'resident.c',
  name_prefix: '',
  c_args: '-DG_LOG_DOMAIN="neural-demosaic"',
  dependencies: [library_dep, gegl_dep],
  build_rpath: meson.project_build_root() / 'core',
  install: true,
  install_dir: gegl_dir,
  install_rpath: rpath_form.format(fs.relative_to(library_dir, gegl_dir)),
)
host_links += [[gegl_dep.get_variable('pluginsdir'), gegl_dir]]

gegl_attach_dep = declare_dependency(
  sources: [files('attach.c'), findings_sources],
  dependencies: library_dep,
)
