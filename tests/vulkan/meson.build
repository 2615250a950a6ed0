test(
  'vulkan-choice',
  executable('test-choice', 'test-choice.c', dependencies: support_dep),
  env: test_env,
  depends: shared_module('nd-vulkan', 'stand-in.c', dependencies: stand_in_dep),
  protocol: 'tap',
)

# test_vulkan.py runs these, on the drivers that it picks.
if vulkan_dep.found()
  executable('compile', 'compile.c', dependencies: [core_dep, vulkan_dep])
  executable('test-device', 'test-device.c', vulkan_engine, dependencies: [support_dep, vulkan_dep])
endif
