net_lib = static_library(
  'nd-net',
  [
    'cnn-file.c',
    'graph.c',
    'graph-write.c',
    'load.c',
    'model.c',
    'model-file.c',
    'operation.c',
    'parameters.c',
    'plan.c',
    'safetensors.c',
    'safetensors-write.c',
    'transform/transform.c',
    'weights.c',
  ],
  dependencies: base_dep,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: base_dep)
