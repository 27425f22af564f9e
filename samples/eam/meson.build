eam_library = static_library(
  'eam',
  'crystal.cpp',
  'potential.cpp',
  'program.cpp',
  'simulation.cpp',
  cpp_args: '-DSAMPLE_KERNELS="@0@"'.format(meson.current_source_dir() / 'eam.cl'),
  dependencies: clstream_dep,
)
eam = executable('eam', 'main.cpp', link_with: eam_library, dependencies: [clstream_dep, cli11], override_options: with_cli11)

if get_option('tests').allowed() and meson.get_compiler('cpp').has_header('doctest/doctest.h')
  eam_test = executable(
    'eam_test',
    'test.cpp',
    link_with: eam_library,
    dependencies: clstream_dep,
    override_options: ['optimization=0'],
  )
  test('eam', eam_test, env: test_env, timeout: 300)
  test('eam_command', eam, args: ['--cells=7', '--steps=10'], env: test_env, timeout: 300)
endif
