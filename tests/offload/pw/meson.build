pw_suite = executable(
  'pw-tests',
  'test_pw.cpp',
  dependencies: [support_dep, clstream_dep],
  override_options: ['optimization=1'],
)
test('pw', pw_suite, args: '--test-suite=pw', env: specializing_env, timeout: 600)
foreach name : ['pw_random', 'pw_drivers']
  test(name, pw_suite, args: '--test-suite=' + name, suite: 'long', env: test_env, depends: test_driver, timeout: 900)
endforeach
test('pw_random_own_kernels', pw_suite, args: '--test-suite=pw_random', suite: 'long', env: specializing_env, timeout: 900)
