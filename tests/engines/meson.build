foreach name : ['layers', 'pictures', 'stages', 'transforms']
  test(
    'engines-' + name,
    executable('test-' + name, f'test-@name@.c', 'random.c', dependencies: support_dep),
    env: test_env,
    depends: gpu_modules,
    protocol: 'tap',
    timeout: 600,
  )
endforeach
