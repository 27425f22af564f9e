dense_part_suite = executable(
  'dense-part-tests',
  'calls.cpp',
  'library.cpp',
  'test_dense.cpp',
  link_with: dense_test_support,
  dependencies: [support_dep, clstream_dep, dl],
  export_dynamic: true,
  override_options: ['optimization=0', 'unity=on'],
)
under_run = {'env': test_env, 'depends': [command, libpreload, test_driver], 'timeout': 600}
test('lapack', dense_part_suite, args: '--test-suite=lapack', kwargs: under_run)
test('scalapack', dense_part_suite, args: '--test-suite=scalapack', suite: 'long', kwargs: under_run)
foreach type : ['d', 'z']
  test('lapack_testers_' + type, find_program('testers.sh'), args: [command, type], suite: 'long', kwargs: under_run)
endforeach
test('debian_hosts', find_program('debian_hosts.sh'), args: [command, files('../../cp2k/aluminium.inp', '../diamond.in')], suite: 'long', kwargs: under_run)
