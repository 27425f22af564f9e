# Linked statically, to read the entries for devices that are not here.
formats_suite = executable(
  'tuning-format-tests',
  'test_tuning_formats.cpp',
  cpp_args: '-DTUNING_FILES="@0@"'.format(meson.current_source_dir()),
  dependencies: [support_dep, static_core_dep],
  override_options: ['optimization=0'],
)
test('tuning_formats', formats_suite, env: test_env, timeout: 300)
