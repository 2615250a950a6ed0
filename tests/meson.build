test_env = environment()
test_env.set('G_TEST_SRCDIR', meson.current_source_dir())
test_env.set('G_TEST_BUILDDIR', meson.current_build_dir())
test_env.set('ND_MODULE_PATH', meson.project_build_root() / 'gpu')

subdir('support')
subdir('engines')
subdir('cpu')
subdir('analysis')
