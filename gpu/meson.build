gpu_dep = declare_dependency(
  link_with: static_library('nd-gpu', 'arena.c', 'graph.c', dependencies: net_dep),
  dependencies: net_dep,
)
module_options = {
  'link_args': cc.get_supported_link_arguments('-Wl,--no-undefined'),
  'install': true,
  'install_dir': module_dir,
}
gpu_modules = []

subdir('vulkan')
if vulkan_dep.found()
  gpu_modules += shared_module('nd-vulkan', vulkan_engine, dependencies: vulkan_dep, kwargs: module_options)
endif

if get_option('cuda').disabled() and get_option('cudnn').disabled()
  subdir_done()
endif

gpu_required = get_option('cuda').enabled() or get_option('cudnn').enabled()
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', version: '>= 12.0', required: gpu_required)
if not nvcc.found()
  subdir_done()
endif

# Only the toolkit's headers are used: the driver is loaded at run time.
cuda_home = fs.parent(fs.parent(nvcc.full_path()))
bin2c = find_program(cuda_home / 'bin' / 'bin2c', 'bin2c')
cuda_headers_dep = declare_dependency(
  compile_args: cuda_home == '/usr' ? [] : ['-isystem', cuda_home / 'include'],
)

known_targets = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
cuda_targets = []
ptx_target = ''
portable_flags = []
foreach target : get_option('gpu_targets')
  if 'sm_' + target in known_targets
    cuda_targets += target
    # PTX serves only later cards, so it is the oldest that has Ampere's asynchronous copies.
    if ptx_target == '' or ptx_target.to_int() < 80
      ptx_target = target
    endif
    portable_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(target)
  endif
endforeach
portable_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(ptx_target)

# NAME.cu becomes the array nd_NAME_image in gpu/NAME-image.h.
kernel_sources = {'ends': ['nvidia/ends.cu', portable_flags]}
kernel_sources += {'kernels': ['cudnn/kernels.cu', portable_flags]}
if get_option('cuda').allowed()
  kernel_sources += {'portable': ['cuda/portable.cu', portable_flags]}
  if '90' in cuda_targets
    kernel_sources += {'hopper': ['cuda/hopper.cu', '-gencode=arch=compute_90a,code=sm_90a']}
  endif
endif
kernel_images = {}
foreach name, source : kernel_sources
  fatbin = custom_target(
    input: source[0],
    output: name + '.fatbin',
    depfile: name + '.d',
    command: [
      nvcc,
      ['--fatbin', '--std=c++17', '--use_fast_math', '--allow-unsupported-compiler'],
      source[1],
      ['-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
  kernel_images += {
    name: custom_target(
      input: fatbin,
      output: name + '-image.h',
      command: [bin2c, '--const', '--static', '--type', 'longlong', '--name', f'nd_@name@_image', '@INPUT@'],
      capture: true,
    ),
  }
endforeach

nvidia_deps = [gpu_dep, cuda_headers_dep, dependency('gmodule-no-export-2.0')]
nvidia_dep = declare_dependency(
  link_with: static_library(
    'nd-nvidia',
    ['nvidia/card.c', 'nvidia/driver.c', 'nvidia/lane.c', 'nvidia/probe.c', 'nvidia/stages.c'],
    kernel_images['ends'],
    dependencies: nvidia_deps,
  ),
  dependencies: nvidia_deps,
)

engines = {}
if get_option('cuda').allowed()
  subdir('cuda')
  engines += {'cuda': [cuda_sources, cuda_deps]}
endif
if get_option('cudnn').allowed()
  subdir('cudnn')
  engines += {'cudnn': [cudnn_sources, cudnn_deps]}
endif
foreach name, engine : engines
  if engine[0].length() > 0
    gpu_modules += shared_module(
      'nd-' + name,
      engine[0],
      dependencies: [nvidia_dep, engine[1]],
      kwargs: module_options,
    )
  endif
endforeach
