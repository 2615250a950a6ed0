shared_module(
  'cpu-peak',
  'cpu-peak.c',
  c_args: '-ffp-contract=fast',
  override_options: ['optimization=2'],
)
executable('gpu-device', 'gpu-device.c', dependencies: core_dep)
shared_module('model-bridge', 'model-bridge.c', dependencies: net_dep)

executable('analysis-time', 'analysis-time.c', dependencies: library_dep)
if gimpui_dep.found()
  executable('gimp-copy', 'gimp-copy.c', dependencies: dependency('gimp-3.0', include_type: 'system'))
endif

if vulkan_dep.found()
  executable(
    'vulkan-tune',
    'vulkan-tune.c',
    custom_target(input: 'vulkan-peak.comp', output: 'peak.spv.h', depfile: 'peak.d', command: compile_shader),
    dependencies: [core_dep, vulkan_dep],
  )
endif
