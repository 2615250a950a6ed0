if get_option('b_sanitize') == 'none' and not on_windows
  shared_module('scarce', 'scarce.c')
  shared_module('shrink', 'shrink.c')
elif get_option('b_sanitize') == 'thread'
  race = executable('race', 'race.c', dependencies: base_dep)
  test('locked', race, args: 'locked', suite: 'trust')
  test('unlocked', race, should_fail: true, suite: 'trust')
endif

test(
  'properties',
  executable('test-properties', 'test-properties.c', dependencies: support_dep),
  env: test_env,
  suite: 'trust',
  protocol: 'tap',
  timeout: 300,
)
