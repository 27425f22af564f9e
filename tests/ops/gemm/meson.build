gemm_suite = executable(
  'gemm-tests',
  'test_gemm.cpp',
  '../../offload/gemm/test_host_arrays.cpp',
  dependencies: [support_dep, clstream_dep, blas, threads],
  override_options: ['optimization=1'],
)
test('gemm', gemm_suite, args: '--test-suite-exclude=sweep', env: test_env, depends: [test_driver, libblas], timeout: 600)
test('gemm_faults', gemm_suite, args: '--test-suite=sweep', suite: 'long', env: test_env, depends: test_driver, timeout: 600)
