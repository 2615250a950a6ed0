shared_module('nd-cudnn', 'last-layer.c', 'trainer-module.c', dependencies: cpu_dep)
