instruction_sets = {
  'x86_64': {
    'avx2': ['-mavx2', '-mfma', '-mno-avx512f'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma', '-mprfchw'],
  },
  'aarch64': {'neon': []},
}.get(host_machine.cpu_family(), {})

# The kernels are of no use unoptimised, whatever the build type.
kernel_options = {
  'include_directories': include_directories('..'),
  'override_options': ['optimization=3'],
  'pic': true,
}

vector_libs = []
foreach name, flags : instruction_sets
  vector_libs += static_library(
    'kernels-' + name,
    'kernels/vector.c',
    c_args: flags + ['-ffp-contract=fast'],
    kwargs: kernel_options,
  )
endforeach

kernels_lib = static_library(
  'kernels',
  'kernels/arrange.c',
  'kernels/guide.c',
  'kernels/processor.c',
  'kernels/reference.c',
  link_whole: vector_libs,
  kwargs: kernel_options,
)

cpu_lib = static_library(
  'cpu',
  'backend.c',
  'flow.c',
  'graph.c',
  'memory.c',
  'network.c',
  'pipeline.c',
  'reference.c',
  'tile.c',
  dependencies: net_dep,
  link_with: kernels_lib,
  pic: true,
)
cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: net_dep)
