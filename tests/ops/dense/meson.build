dense_suite = executable(
  'dense-tests',
  'test_input.cpp',
  'test_results.cpp',
  link_with: dense_test_support,
  dependencies: [support_dep, clstream_dep],
  override_options: ['optimization=0', 'unity=on'],
)
test('dense', dense_suite, args: '--test-suite=dense', env: test_env, timeout: 600)
foreach name : ['dense_posed', 'dense_faults']
  test(name, dense_suite, args: '--test-suite=' + name, suite: 'long', env: test_env, depends: test_driver, timeout: 600)
endforeach
