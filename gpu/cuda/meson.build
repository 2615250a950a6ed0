cuda_sources = files('engine.c', 'kernels.c', 'program.c', 'queue.c', 'weights.c')
cuda_sources += kernel_images['portable']
cuda_deps = []
if 'hopper' in kernel_images
  cuda_sources += kernel_images['hopper']
  cuda_deps += declare_dependency(compile_args: '-DND_HAVE_HOPPER')
endif
