# Pairs of a folder that a host program searches, and the one of ours that it should find.
host_links = []

if gimpui_dep.found()
  subdir('gegl')
  subdir('gimp')
endif
subdir('darktable')

# The system's GIMP and GEGL do not look in /usr/local.
foreach link : get_option('prefix') == '/usr/local' ? host_links : []
  if fs.parent(link[1]) != link[0]
    install_symlink(meson.project_name(), install_dir: link[0], pointing_to: link[1])
  endif
endforeach
