support_dep = declare_dependency(
  link_with: static_library('nd-test-support', 'support.c', dependencies: core_dep),
  dependencies: core_dep,
)

# For the modules that stand in for a GPU's.
stand_in_dep = declare_dependency(sources: 'asan-globals.c', dependencies: cpu_dep)
