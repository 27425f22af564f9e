doctest_main = static_library('doctest_main', 'main.cpp', override_options: ['optimization=0'])
test_support = static_library(
  'test_support',
  'child.cpp',
  'problem.cpp',
  'support.cpp',
  'sweep.cpp',
  include_directories: public_includes,
  override_options: ['optimization=1', 'unity=on', 'unity_size=5'],
)
suite = executable(
  'clstream-tests',
  'test_batch.cpp',
  'test_command.cpp',
  'test_hosts.cpp',
  'test_jobs.cpp',
  'test_kernels.cpp',
  'test_memory.cpp',
  'test_settings.cpp',
  'test_streams.cpp',
  'test_tuning.cpp',
  'test_user_kernels.cpp',
  include_directories: compat_includes,
  link_with: [doctest_main, test_support],
  dependencies: [clstream_dep, threads],
  override_options: ['optimization=1', 'unity=on', 'unity_size=7'],
)

test_driver = shared_library(
  'test-driver',
  files('driver/entries.cpp', 'driver/faults.cpp', 'driver/holding.cpp', 'driver/pose.cpp'),
  dependencies: opencl,
  override_options: ['optimization=1', 'unity=on', 'unity_size=5'],
)

foreach name : ['own_fixed', 'portable_any', 'own_any', 'tuning', 'user_kernels', 'settings', 'hosts', 'jobs', 'batch', 'streams', 'memory']
  test(name, suite, args: '--test-suite=' + name, env: test_env, depends: test_driver, timeout: 600)
endforeach

# The suite 'long' keeps ./build.sh test within ten minutes on two cores. CI runs it too.
test('portable_fixed', suite, args: '--test-suite=portable_fixed', suite: 'long', env: test_env, timeout: 600)

if is_variable('command')
  faulty_backend = shared_library('faulty-backend', 'faulty_backend.c', c_args: '-Wno-unused-parameter')
  test('command', suite, args: '--test-suite=command', suite: 'long', env: test_env, depends: [command, peer, faulty_backend], timeout: 600, priority: 1)
endif

test('c99_headers', executable('c99_headers', 'c99_headers.c', c_args: '-pedantic-errors', dependencies: clstream_dep))

public_headers = files('../include/clstream/clstream.h', '../include/clstream/cp2k.h', '../include/clstream/dbcsr.h', '../include/clstream/extend.h', '../compat/libxstream/libxstream.h')
test('linkage', find_program('linkage.sh'), args: [libclstream.get_shared_lib(), public_headers])

clang = find_program('clang', required: get_option('clang'))
if clang.found()
  test('offline_kernels', find_program('offline_kernels.sh'), args: [clang.full_path(), kernel_dir], suite: 'long', timeout: 300)
  foreach target : is_variable('command') ? ['nvptx', 'amdgpu', 'spir'] : []
    test('compile_for_' + target, command, args: ['compile', '--target', target, files('../samples/cg/cg.cl')])
  endforeach
  if is_variable('command')
    # That file needs a define.
    test('compile_finds_errors', command, args: ['compile', '--target=spir', files('../samples/nbody/nbody.cl')], should_fail: true)
  endif
endif

if have_fortran
  fortran_api = executable('fortran_api', 'fortran_api.f90', dependencies: fortran_dep)
  test('fortran_api', fortran_api, env: test_env, timeout: 300)
  test(
    'fortran_bindings',
    find_program('fortran_bindings.sh'),
    args: [public_headers[0], files('../include/clstream/clstream.f90'), fortran_api],
  )
endif

subdir('reliability')

if have_gemm
  subdir('gemm')
endif
if have_fft
  subdir('fft')
endif
if have_pw
  subdir('pw')
endif
if have_grid
  subdir('grid')
  if is_variable('command')
    subdir('run')
  endif
endif
subdir('storage')
subdir('promises')
