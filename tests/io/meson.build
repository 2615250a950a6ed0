foreach name : ['advice', 'codecs', 'files']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: develop_dep),
    env: test_env,
    suite: 'io',
    protocol: 'tap',
    timeout: 300,
  )
endforeach
