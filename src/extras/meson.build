# Libraries of their own, which see the public headers only.
extras_dep = declare_dependency(
  include_directories: [public_includes, include_directories('.')],
  compile_args: ['-DFMT_HEADER_ONLY'],
  dependencies: [opencl, threads, fmt.partial_dependency(includes: true)],
)
extras_exports = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete']

subdir('gemm')
subdir('fft')
subdir('pw')
subdir('grid')
subdir('preload')
