shot_lib = static_library('nd-test-shot', 'shot.c', dependencies: support_dep)

foreach name : ['balance', 'cfa', 'clipping', 'defects', 'fields', 'filters', 'fixed', 'lens', 'levels', 'noise', 'noise-maps', 'pattern', 'quantile']
  test(
    'analysis-' + name,
    executable('test-' + name, f'test-@name@.c', dependencies: support_dep, link_with: shot_lib),
    env: test_env,
    protocol: 'tap',
    timeout: 300,
  )
endforeach

test(
  'analysis-frames',
  executable(
    'test-frames',
    'test-frames.c',
    dependencies: [support_dep, develop_dep],
    link_with: shot_lib,
  ),
  env: test_env,
  protocol: 'tap',
)
