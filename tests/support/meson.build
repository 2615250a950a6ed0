support_dep = declare_dependency(
  link_with: static_library('nd-test-support', 'support.c', dependencies: core_dep),
  dependencies: core_dep,
)
