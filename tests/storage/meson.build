# Linked statically, to reach the cache's own functions and to put a fault into its writes.
storage_suite = executable(
  'storage-tests',
  'test_cache.cpp',
  include_directories: '..',
  link_with: [doctest_main, test_support, libclstream.get_static_lib()],
  link_args: '-Wl,--wrap=write',
  dependencies: internals_dep,
  override_options: ['optimization=0'],
)
test('storage', storage_suite, env: test_env, timeout: 600)
