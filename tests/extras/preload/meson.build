mock_cp2k = shared_library('mock-cp2k', 'mock_cp2k.cpp', include_directories: public_includes)
static_program = executable('static-program', 'static_program.c', link_args: '-static', override_options: ['b_sanitize=none'])
run_suite = executable(
  'run-tests',
  'test_choice.cpp',
  'test_run.cpp',
  cpp_args: have_gemm ? '-DCLSTREAM_HAVE_GEMM' : [],
  link_with: [grid_test_support, mock_cp2k, grid_choice],
  dependencies: [support_dep, grid_dep, extras_dep],
  override_options: ['optimization=0', 'unity=on'],
)
test('run', run_suite, args: '--test-suite=run', env: test_env, depends: [command, libpreload, static_program, test_driver], timeout: 600)
