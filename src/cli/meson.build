# These take any library's entry points, and so serve clstream-peer too.
bench_cases = static_library(
  'bench-cases',
  files('measure/bench_case.cpp', 'measure/workload.cpp'),
  include_directories: [public_includes, '..'],
  override_options: cpp_options,
)

vector_cases = static_library('vector-cases', 'measure/bench_case_vectors.cpp', include_directories: [public_includes, '..'], override_options: 'optimization=1')

extras = []
to_libdir = '-DCLSTREAM_BINDIR_TO_LIBDIR="@0@"'.format(layout['BINDIR_TO_PREFIX'] / get_option('libdir'))
foreach name, more_sources : {'gemm': 'measure/loaded_blas.cpp', 'fft': [], 'grid': 'measure/water_box.cpp', 'pw': []}
  if get_variable('have_' + name)
    extras += declare_dependency(
      link_with: static_library(name + '-cases', 'measure/bench_case_' + name + '.cpp', more_sources, include_directories: '..', cpp_args: to_libdir, dependencies: extras_dep),
      dependencies: get_variable(name + '_static_dep'),
      compile_args: '-DCLSTREAM_HAVE_' + name.to_upper(),
    )
  endif
endforeach

if have_grid
  extras += declare_dependency(
    sources: files('verbs/run.cpp', 'verbs/run_reporter.cpp'),
    include_directories: '../extras',
    link_with: ledger,
    compile_args: to_libdir,
  )
endif

# Linked statically, because the tuner and the diagnostics need more of the library than it exports.
command = executable(
  'clstream',
  'main.cpp',
  custom_target(input: [common_h, matrix_instructions_h, 'measure/ceilings.cl'], kwargs: embed),
  'measure/ceilings.cpp',
  'measure/measured_library.cpp',
  'offline/clang.cpp',
  'offline/compiler_run.cpp',
  'offline/ocloc.cpp',
  'verbs/bench.cpp',
  'verbs/bench_report.cpp',
  'verbs/check.cpp',
  'verbs/check_report.cpp',
  'verbs/compile.cpp',
  'verbs/info.cpp',
  'verbs/inventory.cpp',
  'verbs/options.cpp',
  'verbs/tune.cpp',
  link_with: [bench_cases, vector_cases, libclstream.get_static_lib()],
  dependencies: [internals_dep, cli11, extras, dependency('dl')],
  override_options: cpp_options + ['optimization=1', 'unity_size=6'],
  install: true,
)

peer = executable(
  'clstream-peer',
  'measure/peer_main.cpp',
  link_with: bench_cases,
  include_directories: [public_includes, '..'],
  dependencies: dependency('dl'),
  export_dynamic: true,
  install: true,
)
