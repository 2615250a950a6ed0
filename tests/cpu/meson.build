check_kernels = executable(
  'check-kernels',
  'cases.c',
  'check-kernels.c',
  include_directories: include_directories('../..'),
  link_with: kernels_lib,
  dependencies: cc.find_library('m', required: false),
)
test('kernels', check_kernels, suite: 'cpu', protocol: 'tap', timeout: 300)

# One test asks for more memory than there is.
cpu_test_env = test_env
cpu_test_env.set('ASAN_OPTIONS', 'allocator_may_return_null=1')

foreach name : ['engine', 'graphs', 'pipeline']
  test(
    name,
    executable('test-' + name, f'test-@name@.c', dependencies: support_dep),
    env: cpu_test_env,
    suite: 'cpu',
    protocol: 'tap',
    timeout: 300,
  )
endforeach
