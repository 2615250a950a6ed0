if gimpui_dep.found()
  subdir('gimp')
endif
