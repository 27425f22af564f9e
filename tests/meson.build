support_dep = declare_dependency(
  include_directories: 'support',
  link_with: [
    static_library('doctest_main', 'support/main.cpp', override_options: ['optimization=0']),
    static_library(
      'test_support',
      files('support/child.cpp', 'support/problem.cpp', 'support/repeats.cpp', 'support/support.cpp', 'support/sweep.cpp'),
      include_directories: public_includes,
      override_options: ['optimization=1', 'unity=on', 'unity_size=5'],
    ),
  ],
)
if have_fortran
  checks = declare_dependency(link_with: static_library('fortran-checks', 'support/checks.f90', dependencies: fortran_dep), dependencies: fortran_dep)
endif
# For the tests that reach past the public API.
static_core_dep = declare_dependency(link_with: libclstream.get_static_lib(), dependencies: internals_dep)

test_driver = shared_library(
  'test-driver',
  files(
    'driver/entries.cpp',
    'driver/faults.cpp',
    'driver/habits.cpp',
    'driver/holding.cpp',
    'driver/pose.cpp',
    'driver/staging.cpp',
  ),
  dependencies: opencl,
  override_options: ['optimization=1', 'unity=on', 'unity_size=6'],
)

suite = executable(
  'clstream-tests',
  'api/test_hosts.cpp',
  'api/test_order.cpp',
  'api/test_turns.cpp',
  'base/test_settings.cpp',
  'ops/batch/family_table.cpp',
  'ops/batch/test_background.cpp',
  'ops/batch/test_batch.cpp',
  'ops/batch/test_choice.cpp',
  'ops/batch/test_families.cpp',
  'ops/batch/test_grouping.cpp',
  'ops/batch/test_order_of_records.cpp',
  'ops/batch/test_reproducible.cpp',
  'ops/batch/test_same_bits.cpp',
  'ops/batch/test_tuning.cpp',
  'cli/test_command.cpp',
  'offload/test_judge.cpp',
  'ops/user_kernels/test_argument_types.cpp',
  'ops/user_kernels/test_includes.cpp',
  'ops/user_kernels/test_user_kernels.cpp',
  'runtime/test_guards.cpp',
  'runtime/test_host_functions.cpp',
  'runtime/test_jobs.cpp',
  'runtime/test_memory.cpp',
  'runtime/test_pitched_and_pinned.cpp',
  'runtime/test_streams.cpp',
  'ops/vectors/test_vectors.cpp',
  dependencies: [support_dep, static_core_dep],
  override_options: ['optimization=1', 'unity=on', 'unity_size=7'],
)

foreach name : ['own_fixed', 'own_any', 'tuning', 'user_kernels', 'settings', 'hosts', 'jobs', 'judge', 'batch', 'streams', 'host_functions', 'memory']
  test(name, suite, args: '--test-suite=' + name, env: test_env, depends: test_driver, timeout: 600)
endforeach
test('guards', suite, args: '--test-suite=guards', depends: shared_library('handler-plug-in', 'runtime/handler_plug_in.c'))
# The suite 'long' keeps ./build.sh test within ten minutes on two cores. CI runs it too.
foreach name : ['portable_any', 'portable_fixed', 'turns', 'mfma_fixed', 'mfma_any', 'grouping', 'batch_choice', 'includes', 'same_bits', 'background', 'reproducible', 'vectors', 'host_functions_posed']
  test(name, suite, args: '--test-suite=' + name, suite: 'long', env: test_env, depends: test_driver, timeout: 600)
endforeach

test('layout', find_program('layout.sh'), args: [meson.project_source_root(), meson.project_build_root()], depends: libclstream.get_shared_lib())

clang = find_program('clang', required: get_option('clang'))
if clang.found()
  test('offline_kernels', find_program('kernels/offline_kernels.sh'), args: [clang.full_path(), kernel_dir], suite: 'long', timeout: 300)
endif

specializing_env = test_env + {'CLSTREAM_SPECIALIZE': 'always'}

subdir('base')
subdir('programs')
subdir('api')
if is_variable('command')
  subdir('cli')
endif
subdir('reliability')
grid_test_support = static_library(
  'grid_test_support',
  files('ops/grid/reference.cpp', 'ops/grid/system.cpp'),
  include_directories: [public_includes, 'support'],
  override_options: ['unity=on'],
)
dense_test_support = static_library('dense_test_support', 'ops/dense/matrices.cpp')
foreach name, layer : {'batch': 'ops', 'gemm': 'ops', 'dense': 'ops', 'fft': 'ops', 'grid': 'ops', 'pw': 'offload'}
  if ops[name]
    subdir(layer / name)
  endif
endforeach
subdir('preload')
subdir('api/bindings')

# For .ci/compilers.
if ops['dense'] and ops['pw'] and ops['grid']
  executable('gpu-sources', 'kernels/gpu_sources.cpp', dependencies: static_core_dep, override_options: ['optimization=0'], build_by_default: false)
endif
