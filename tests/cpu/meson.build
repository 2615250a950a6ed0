check_kernels = executable(
  'check-kernels',
  'cases.c',
  'check-kernels.c',
  include_directories: include_directories('../..'),
  link_with: kernels_lib,
  dependencies: cc.find_library('m', required: false),
)
test('kernels', check_kernels, suite: 'cpu', protocol: 'tap', timeout: 300)
