subdir('compiler')
engine += static_library(
  'programs',
  'atomics.cpp', 'background.cpp', 'cache.cpp', 'compiler_process.cpp', 'include_stamp.cpp',
  'kernel.cpp', 'own_types.cpp', 'program.cpp', 'signature.cpp', 'source.cpp', 'user_kernel.cpp',
  kernel_files,
  compiler_image,
  kwargs: in_layer,
)
