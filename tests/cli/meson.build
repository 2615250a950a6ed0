foreach name : ['buffered', 'parsers']
  test(
    name,
    executable(f'test-@name@', f'test-@name@.c', dependencies: [support_dep, develop_dep]),
    env: test_env,
    suite: 'cli',
    protocol: 'tap',
    timeout: 300,
  )
endforeach
