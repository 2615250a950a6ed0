test(
  'files',
  executable('test-files', 'test-files.c', dependencies: [support_dep, io_dep]),
  env: test_env,
  suite: 'io',
  protocol: 'tap',
  timeout: 300,
)
