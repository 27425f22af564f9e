if not is_sanitized
  foreach library : [libpreload] + (ops['gemm'] ? [libblas] : [])
    test('guest_' + library.name(), find_program('guest.sh'), args: library, env: test_env, depends: libclstream.get_shared_lib())
  endforeach
endif

# The mock host's lists are made with GRID's own test systems.
if ops['grid']
  mock_host = shared_library('mock-host', 'mock_dbcsr.cpp', 'mock_host.cpp', 'mock_pw.cpp', include_directories: public_includes)
  preload_suite = executable(
    'preload-tests',
    'calls.cpp',
    'dbcsr_calls.cpp',
    'pw_calls.cpp',
    'test_contract.cpp',
    'test_dbcsr_and_pw.cpp',
    'test_ranks.cpp',
    'test_run.cpp',
    link_with: [grid_test_support, mock_host],
    dependencies: [support_dep, clstream_dep, headers_dep],
    override_options: ['optimization=0', 'unity=on', 'unity_size=10'],
  )
  if ops['gemm'] and ops['pw']
    test('dbcsr_and_pw', preload_suite, args: '--test-suite=dbcsr_and_pw', suite: 'long', env: test_env, depends: [libpreload, test_driver], timeout: 600)
  endif
  test('contract', preload_suite, args: '--test-suite=contract', env: test_env, depends: [libpreload, test_driver], timeout: 600, priority: 1)
  if is_variable('command') and ops['gemm']
    static_program = executable('static-program', 'static_program.c', link_args: '-static', override_options: ['b_sanitize=none'])
    foreach name : ['run', 'ranks']
      test(name, preload_suite, args: '--test-suite=' + name, env: test_env, depends: [command, libpreload, libblas, static_program, test_driver], timeout: 600)
    endforeach
  endif
endif

if not ops['gemm']
  subdir_done()
endif

if ops['dense'] and is_variable('command')
  subdir('dense')
endif

# These take long, or need programs that are large to install.
foreach share : ['1', '0.5']
  test('netlib_' + share, find_program('netlib.sh'), args: [libblas, share], suite: 'long', env: test_env, timeout: 600)
endforeach
test('espresso', find_program('espresso.sh'), args: [libblas, files('diamond.in')], suite: 'long', env: test_env, timeout: 600)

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
test('next_blas', next_blas_suite, env: test_env, depends: [plug_ins, libblas], timeout: 600)
