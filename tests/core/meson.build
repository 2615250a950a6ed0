faulty_module = shared_module('nd-cuda', 'faulty-module.c', dependencies: stand_in_dep)

foreach name : ['detail', 'develop', 'engine', 'finish', 'parallel', 'settings', 'stages']
  test(
    'core-' + name,
    executable('test-' + name, f'test-@name@.c', dependencies: support_dep),
    env: test_env,
    depends: faulty_module,
    protocol: 'tap',
    timeout: 300,
  )
endforeach
