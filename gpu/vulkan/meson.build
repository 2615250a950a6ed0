vulkan_dep = dependency('', required: false)
glslc = find_program('glslc', required: get_option('vulkan'))
# Only the headers are used: the loader is opened at run time. These have cooperative matrices.
vulkan_headers = dependency('vulkan', version: '>= 1.3.255', required: get_option('vulkan'))
if not glslc.found() or not vulkan_headers.found()
  subdir_done()
endif

# The words of SPIR-V, with commas between them.
compile_shader = [glslc, '--target-env=vulkan1.2', '-Werror', '-mfmt=num']
compile_shader += ['-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']
vulkan_shaders = []
foreach name, shader : {
  'balance': ['balance.comp', []],
  'blur': ['blur.comp', []],
  'cells': ['cells.comp', []],
  'detail': ['detail.comp', []],
  'finish': ['finish.comp', []],
  'float': ['vector.comp', []],
  'frame': ['frame.comp', []],
  'half': ['vector.comp', '-DHALVES'],
  'matrix': ['matrix.comp', []],
  'pack': ['pack.comp', []],
  'split': ['split.comp', []],
}
  vulkan_shaders += custom_target(
    input: 'shaders' / shader[0],
    output: name + '.spv.h',
    depfile: name + '.d',
    command: [compile_shader, shader[1]],
  )
endforeach

vulkan_deps = [
  gpu_dep,
  dependency('gmodule-no-export-2.0'),
  vulkan_headers.partial_dependency(compile_args: true, includes: true),
]
vulkan_lib = static_library(
  'nd-vulkan-parts',
  [
    'adapter.c',
    'device.c',
    'ends.c',
    'lane.c',
    'loader.c',
    'memory.c',
    'pipelines.c',
    'probe.c',
    'program.c',
    'shapes.c',
    'stages.c',
    'store.c',
    'stream.c',
    'tensors.c',
  ],
  vulkan_shaders,
  dependencies: vulkan_deps,
)
vulkan_dep = declare_dependency(link_with: vulkan_lib, dependencies: vulkan_deps)
vulkan_engine = files('engine.c')
