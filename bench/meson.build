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
