io_dep = declare_dependency(dependencies: library_dep)
