shared_module('nd-cudnn', 'last-layer.c', 'trainer-module.c', dependencies: stand_in_dep)
