test(
  'net-model',
  executable('test-model', 'test-model.c', dependencies: support_dep),
  env: test_env,
  protocol: 'tap',
  timeout: 300,
)
