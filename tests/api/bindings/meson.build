have_all = ops['dense'] and ops['fft'] and ops['grid']
if have_all
  cpp_bindings = executable(
    'cpp-bindings',
    'test_behind_host_functions.cpp',
    'test_libraries.cpp',
    dependencies: [support_dep, clstream_dep],
    override_options: ['optimization=0', 'unity=on'],
  )
  test('cpp_bindings', cpp_bindings, suite: 'long', env: test_env + {'CLSTREAM_GEMM_SPLIT': '1'}, timeout: 300)
endif
if not have_fortran
  subdir_done()
endif

test('fortran_arrays', executable('fortran_arrays', 'arrays.f90', dependencies: checks), env: test_env, timeout: 300)
test('fortran_vectors', executable('fortran_vectors', 'vectors.f90', dependencies: checks), suite: 'long', env: test_env, timeout: 300)
if have_all
  fortran_libraries = executable('fortran_libraries', 'libraries.f90', dependencies: [checks])
  test('fortran_libraries', fortran_libraries, suite: 'long', env: test_env, timeout: 300)
  fortran_sections = executable('fortran_sections', 'sections.f90', dependencies: [checks])
  test('fortran_sections', fortran_sections, suite: 'long', env: test_env, timeout: 300)
endif
foreach name : ['vector', 'gemm', 'dense', 'fft', 'grid']
  test('fortran_bindings_of_' + name, fortran_bindings, args: [headers / name + '.h', headers / name + '.f90'])
endforeach
