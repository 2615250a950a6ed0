# Only cuDNN's header is needed here: the library is loaded at run time.
cudnn_deps = []
cudnn_sources = []
if cc.has_header('cudnn_graph.h', dependencies: cuda_headers_dep, required: get_option('cudnn'))
  cudnn_sources = files(
    'backend.c',
    'builder.c',
    'choose.c',
    'layer.c',
    'layers/conv.c',
    'layers/deconv.c',
    'layers/epilogue.c',
    'layers/frame.c',
    'layers/identity.c',
    'layers/window.c',
    'library.c',
    'network.c',
    'operation.c',
    'plan.c',
    'program.c',
    'queue.c',
    'train/adam.c',
    'train/examples.c',
    'train/streams.c',
    'train/tape.c',
    'train/trainer.c',
  ) + kernel_images['kernels']
endif
