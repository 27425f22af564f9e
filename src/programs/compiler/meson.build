compiler_program = executable(
  'clstream-build',
  'main.c',
  include_directories: '../..',
  dependencies: [opencl.partial_dependency(compile_args: true, includes: true), threads, dl],
)
compiler_image = custom_target(
  input: compiler_program,
  output: 'compiler_image.hpp',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
