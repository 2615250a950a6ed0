gimpui_dep = dependency('gimpui-3.0', required: get_option('gimp'), include_type: 'system')
if not gimpui_dep.found()
  subdir_done()
endif

ui_lib = static_library(
  'nd-ui',
  [
    'assessment.c',
    'balance.c',
    'controls.c',
    'dialog.c',
    'engine.c',
    'form.c',
    'histogram.c',
    'lens.c',
    'navigator.c',
    'paint.c',
    'paths.c',
    'patterns.c',
    'preferences.c',
    'presets.c',
    'preview-draw.c',
    'preview-input.c',
    'preview.c',
    'renderer.c',
    'sensor.c',
    'session.c',
    'status.c',
    'stretch.c',
    'view-bar.c',
  ],
  dependencies: [library_dep, gimpui_dep],
)
ui_dep = declare_dependency(link_with: ui_lib, dependencies: [library_dep, gimpui_dep])
