cores_suite = executable(
  'cores-tests',
  'test_cores.cpp',
  dependencies: [support_dep, static_core_dep],
  override_options: ['optimization=0'],
)
test('cores', cores_suite, env: test_env, timeout: 300)
