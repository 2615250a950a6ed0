# scripts/fuzz builds these with libFuzzer. Any other build only replays files.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

fuzz_lib = static_library(
  'nd-fuzz',
  ['fuzz.c', 'network.c', with_libfuzzer ? [] : 'replay.c'],
  dependencies: [develop_dep, support_dep],
)

fuzz_targets = ['cnn', 'dng', 'dump', 'lens', 'model', 'options', 'pgm', 'picture', 'profile']
fuzz_targets += ['sidecar', 'stack']

foreach name : fuzz_targets
  executable(
    'fuzz-' + name,
    name + '.c',
    name == 'options' ? files('../../cli/console.c', '../../cli/flags.c', '../../cli/options.c') : [],
    link_with: fuzz_lib,
    link_args: with_libfuzzer ? ['-fsanitize=fuzzer'] : [],
    dependencies: [adapt_dep, support_dep],
  )
endforeach
