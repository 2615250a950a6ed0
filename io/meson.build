# Apart from the rest, so that a front end can use it without linking the formats' libraries.
values_lib = static_library('nd-values', ['defaults.c', 'values.c'], dependencies: library_dep)
values_dep = declare_dependency(link_with: values_lib, dependencies: library_dep)

io_dep = declare_dependency(dependencies: [library_dep, values_dep])
