net_lib = static_library(
  'nd-net',
  [
    'cnn-file.c',
    'graph.c',
    'model.c',
    'model-file.c',
    'plan.c',
    'safetensors.c',
    'weights.c',
  ],
  dependencies: base_dep,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: base_dep)
