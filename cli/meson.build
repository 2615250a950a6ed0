cli_sources = files()
cli_deps = [io_dep]
