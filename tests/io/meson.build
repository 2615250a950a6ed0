test(
  'files',
  executable('test-files', 'test-files.c', dependencies: develop_dep),
  env: test_env,
  suite: 'io',
  protocol: 'tap',
  timeout: 300,
)
test(
  'codecs',
  executable('test-codecs', 'test-codecs.c', dependencies: io_dep),
  env: test_env,
  suite: 'io',
  protocol: 'tap',
)
