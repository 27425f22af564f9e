reliability = executable(
  'reliability-tests',
  'test_faults.cpp',
  'test_gpu_faults.cpp',
  'test_habits.cpp',
  'test_large.cpp',
  'test_limits.cpp',
  'test_machines.cpp',
  'test_process.cpp',
  'test_properties.cpp',
  'test_self_tests.cpp',
  'test_signals.cpp',
  'test_sites.cpp',
  dependencies: [support_dep, clstream_dep, opencl, threads],
  override_options: ['optimization=1', 'unity=on', 'unity_size=6'],
)
foreach name : ['limits', 'properties', 'signals']
  test(name, reliability, args: '--test-suite=' + name, env: test_env, depends: test_driver, timeout: 600)
endforeach
foreach name : ['faults', 'cold_faults', 'large', 'machines', 'process', 'self_tests', 'sites']
  test(name, reliability, args: '--test-suite=' + name, suite: 'long', env: test_env, depends: test_driver, timeout: 600)
endforeach

soak = executable('soak', 'soak.cpp', dependencies: [clstream_dep, threads])
test('soak', soak, suite: 'long', env: test_env + {'LD_PRELOAD': test_driver.full_path()}, depends: test_driver, timeout: 600)

unload = executable('unload', 'unload.c', include_directories: public_includes, dependencies: dependency('dl'))
test('unload', unload, args: libclstream.get_shared_lib(), env: test_env, timeout: 60)
if have_fortran
  test('fortran_stop', executable('fortran_stop', 'stop.f90', dependencies: fortran_dep), env: test_env, timeout: 60)
endif
