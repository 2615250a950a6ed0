test(
  'files',
  executable('test-files', 'test-files.c', dependencies: develop_dep),
  env: test_env,
  suite: 'io',
  protocol: 'tap',
  timeout: 300,
)
