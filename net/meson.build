json_dep = dependency('json-glib-1.0')

net_lib = static_library(
  'nd-net',
  [
    'cnn-file.c',
    'graph.c',
    'json.c',
    'model.c',
    'model-file.c',
    'plan.c',
    'safetensors.c',
    'weights.c',
  ],
  dependencies: [base_dep, json_dep],
)
net_dep = declare_dependency(link_with: net_lib, dependencies: [base_dep, json_dep])
