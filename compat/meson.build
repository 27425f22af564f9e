# A prefix of its own, so that it never shadows a real LIBXSTREAM by accident.
install_headers(
  'libxstream/libxstream.h',
  'libxstream/libxstream_cp2k.h',
  'libxstream/libxstream_dbcsr.h',
  install_dir: compat_dir / 'include/libxstream',
)
install_headers('acc_opencl.h', install_dir: compat_dir / 'include')
install_data('no-kernels.sh', install_dir: compat_dir / 'bin', install_mode: 'rwxr-xr-x')
install_data('cp2k_parts.cmake', install_dir: compat_dir / 'lib/cmake/libxstream')

configure_file(
  input: 'libxstreamConfig.cmake.in',
  output: '@BASENAME@',
  configuration: layout,
  install_dir: compat_dir / 'lib/cmake/libxstream',
)
configure_file(
  input: '../packaging/ConfigVersion.cmake.in',
  output: 'libxstreamConfigVersion.cmake',
  configuration: {'VERSION': '1.0.0'},
  install_dir: compat_dir / 'lib/cmake/libxstream',
)
configure_file(
  input: 'libxstream.pc.in',
  output: '@BASENAME@',
  configuration: layout,
  install_dir: compat_dir / 'lib/pkgconfig',
)
