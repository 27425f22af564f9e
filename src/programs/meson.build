subdir('compiler')
engine += static_library(
  'programs',
  'atomics.cpp', 'background.cpp', 'cache.cpp', 'compiler_process.cpp', 'kernel.cpp', 'program.cpp', 'source.cpp',
  kernel_files,
  compiler_image,
  kwargs: in_layer,
)
