# Installed files find each other by relative paths, so that the prefix can be moved.
compat_dir = get_option('datadir') / 'clstream/compat'
layout = {'LIBDIR': get_option('libdir'), 'INCLUDEDIR': get_option('includedir'), 'VERSION': meson.project_version()}
foreach name, folder : {'BINDIR': get_option('bindir'), 'LIBDIR': get_option('libdir'), 'DATADIR': get_option('datadir'), 'COMPAT': compat_dir}
  assert(not fs.is_absolute(folder), folder + ' must lie inside the prefix')
  steps = []
  foreach _ : folder.split('/')
    steps += '..'
  endforeach
  layout += {name + '_TO_PREFIX': '/'.join(steps)}
endforeach

not_built = []
foreach name, is_built : ops
  if not is_built
    not_built += [name + '.h', name + '.hpp', name + '.f90', 'cp2k_' + name + '.h']
  endif
endforeach
install_subdir('../include/clstream', exclude_files: not_built, install_dir: get_option('includedir'))
install_data('../LICENSE', install_dir: get_option('datadir') / 'licenses/clstream')

configure_file(
  input: 'clstream.pc.in',
  output: '@BASENAME@',
  configuration: layout,
  install_dir: get_option('libdir') / 'pkgconfig',
)

foreach name : op_libraries + (ops['gemm'] ? ['blas'] : [])
  configure_file(
    input: 'op.pc.in',
    output: 'clstream-' + name + '.pc',
    configuration: layout + {'NAME': name},
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach

cmake_dir = get_option('libdir') / 'cmake/clstream'
configure_file(input: 'clstreamConfig.cmake.in', output: '@BASENAME@', configuration: layout, install_dir: cmake_dir)
configure_file(
  input: 'ConfigVersion.cmake.in',
  output: 'clstreamConfigVersion.cmake',
  configuration: layout,
  install_dir: cmake_dir,
)

configure_file(
  input: 'dbcsr.cmake.in',
  output: '@BASENAME@',
  configuration: layout,
  install_dir: get_option('datadir') / 'clstream',
)
install_data('dbcsr_without_openmp.c', install_dir: get_option('datadir') / 'clstream')
