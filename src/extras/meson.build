# Libraries of their own, which see only the public headers, and base's headers for cores and threads.
extras_dep = declare_dependency(
  include_directories: [public_includes, include_directories('.', '..')],
  compile_args: ['-DFMT_HEADER_ONLY'],
  dependencies: [opencl, threads, dl, fmt.partial_dependency(includes: true)],
)
extras_exports = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete']

subdir('gemm')
subdir('fft')
subdir('pw')
subdir('grid')
subdir('preload')
