gemm_suite = executable(
  'gemm-tests',
  'test_balance.cpp',
  'test_gemm.cpp',
  '../../../src/extras/gemm/balance.cpp',
  dependencies: [support_dep, gemm_dep, extras_dep, blas],
  override_options: ['optimization=1'],
)
test('gemm', gemm_suite, args: '--test-suite-exclude=sweep', env: test_env, depends: [test_driver, gemm_libraries['blas']], timeout: 600)

# These take long, or need programs that are large to install.
test('gemm_faults', gemm_suite, args: '--test-suite=sweep', suite: 'long', env: test_env, depends: test_driver, timeout: 600)
foreach share : ['1', '0.5']
  test('netlib_' + share, find_program('netlib.sh'), args: [gemm_libraries['blas'], share], suite: 'long', env: test_env, timeout: 600)
endforeach
test('espresso', find_program('espresso.sh'), args: [gemm_libraries['blas'], files('diamond.in')], suite: 'long', env: test_env, timeout: 600)

if get_option('b_sanitize') == 'none'
  foreach library : [gemm_libraries['blas']] + (have_grid ? [libpreload] : [])
    test('guest_' + library.name(), find_program('guest.sh'), args: library, env: test_env)
  endforeach
endif

# Integer, and whether it has the Fortran interface and CBLAS.
own_blases = {
  'decoy': ['int', 1, 0],
  'fortran': ['int', 1, 0],
  'cblas': ['int', 0, 1],
  'layered': ['int', 1, 1],
  'wide-fortran': ['long', 1, 0],
  'wide-cblas': ['long', 0, 1],
}
plug_ins = []
foreach name, kind : own_blases
  defines = ['-DINTEGER=' + kind[0], '-DFORTRAN=@0@'.format(kind[1]), '-DCBLAS=@0@'.format(kind[2])]
  own_blas = shared_library('own-' + name, 'own_blas.c', c_args: defines)
  plug_ins += shared_library('plug-in-' + name, 'plug_in.c', c_args: defines, link_with: own_blas)
endforeach
# It links no BLAS itself.
next_blas_suite = executable('next-blas-tests', 'test_next_blas.cpp', dependencies: [support_dep, clstream_dep], override_options: ['optimization=0'])
test('next_blas', next_blas_suite, env: test_env, depends: [plug_ins, gemm_libraries['blas']], timeout: 600)
