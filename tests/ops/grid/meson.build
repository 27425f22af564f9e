grid_suite = executable(
  'grid-tests',
  'test_choice.cpp',
  'test_extremes.cpp',
  'test_faults.cpp',
  'test_input.cpp',
  'test_reproducible.cpp',
  'test_results.cpp',
  link_with: [grid_test_support],
  dependencies: [support_dep, clstream_dep, threads],
  override_options: ['optimization=1', 'unity=on'],
)
test('grid_own', grid_suite, args: '--test-suite=results,input', env: test_env, timeout: 600)
test('grid_portable', grid_suite, args: '--test-suite=results', suite: 'long', env: test_env + {'CLSTREAM_KERNELS': 'portable'}, timeout: 900)
test('grid_extremes', grid_suite, args: '--test-suite=extremes', suite: 'long', env: test_env, timeout: 600)
test('grid_extremes_portable', grid_suite, args: '--test-suite=extremes', suite: 'long', env: test_env + {'CLSTREAM_KERNELS': 'portable'}, timeout: 900)
foreach family : ['auto', 'portable']
  test('grid_reproducible_' + family, grid_suite, args: '--test-suite=reproducible', suite: 'long', env: test_env + {'CLSTREAM_KERNELS': family}, timeout: 900)
endforeach
foreach name : ['drivers', 'sweep']
  test('grid_' + name, grid_suite, args: '--test-suite=' + name, suite: 'long', env: test_env, depends: test_driver, timeout: 900)
endforeach
