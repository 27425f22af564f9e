gemm_suite = executable(
  'gemm-tests',
  'test_balance.cpp',
  'test_gemm.cpp',
  '../../../src/extras/gemm/balance.cpp',
  dependencies: [support_dep, gemm_dep, extras_dep, blas],
  override_options: ['optimization=1'],
)
test('gemm', gemm_suite, args: '--test-suite-exclude=sweep', env: test_env, depends: [test_driver, gemm_libraries['blas']], timeout: 600)

# These take long, or need programs that are large to install.
test('gemm_faults', gemm_suite, args: '--test-suite=sweep', suite: 'long', env: test_env, depends: test_driver, timeout: 600)
foreach share : ['1', '0.5']
  test('netlib_' + share, find_program('netlib.sh'), args: [gemm_libraries['blas'], share], suite: 'long', env: test_env, timeout: 600)
endforeach
test('espresso', find_program('espresso.sh'), args: [gemm_libraries['blas'], files('diamond.in')], suite: 'long', env: test_env, timeout: 600)
