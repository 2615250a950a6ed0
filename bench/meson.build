shared_module(
  'cpu-peak',
  'cpu-peak.c',
  c_args: '-ffp-contract=fast',
  override_options: ['optimization=2'],
)
executable('gpu-device', 'gpu-device.c', dependencies: core_dep)

executable('analysis-time', 'analysis-time.c', dependencies: library_dep)
