if gimpui_dep.found()
  test(
    'gimp-renderer',
    executable(
      'test-renderer',
      ['test-renderer.c', '../../ui/renderer.c'],
      dependencies: [support_dep, dependency('babl-0.1', include_type: 'system')],
    ),
    env: test_env,
    protocol: 'tap',
    timeout: 300,
  )
endif
