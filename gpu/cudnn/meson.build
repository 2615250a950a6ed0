# Only cuDNN's header is needed here: the library is loaded at run time.
cudnn_deps = []
cudnn_sources = []
if cc.has_header('cudnn_graph.h', dependencies: cuda_headers_dep, required: get_option('cudnn'))
  cudnn_sources = files(
    'backend.c',
    'builder.c',
    'choose.c',
    'conv.c',
    'deconv.c',
    'layer.c',
    'library.c',
    'operation.c',
    'plan.c',
    'program.c',
  ) + kernel_images['epilogue']
endif
