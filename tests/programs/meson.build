# Apart from the others, to put a fault into the cache's writes.
storage_suite = executable(
  'storage-tests',
  'test_cache.cpp',
  link_args: '-Wl,--wrap=write',
  dependencies: [support_dep, static_core_dep],
  override_options: ['optimization=0'],
)
test('storage', storage_suite, env: test_env, timeout: 600)
