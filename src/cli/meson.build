trials = static_library('trials', 'trial.cpp', 'workload.cpp', include_directories: [public_includes, '..'], override_options: cpp_options)

# Their trials are compiled apart, because the public C++ header and the library's own classes have the same names.
extras = []
foreach name : (have_gemm ? ['gemm'] : []) + (have_fft ? ['fft'] : []) + (have_grid ? ['grid'] : []) + (have_pw ? ['pw'] : [])
  extras += declare_dependency(
    link_with: static_library(name + '-trial', 'trial_' + name + '.cpp', name == 'grid' ? 'water_box.cpp' : [], include_directories: '..', dependencies: extras_dep),
    dependencies: get_variable(name + '_static_dep'),
    compile_args: '-DCLSTREAM_HAVE_' + name.to_upper(),
  )
endforeach

if have_grid
  extras += declare_dependency(
    sources: ['run.cpp', 'watcher.cpp'],
    include_directories: '../extras',
    link_with: ledger,
    compile_args: '-DCLSTREAM_BINDIR_TO_LIBDIR="@0@"'.format(layout['BINDIR_TO_PREFIX'] / get_option('libdir')),
  )
endif

# Linked statically, because the tuner and the diagnostics need more of the library than it exports.
command = executable(
  'clstream',
  'bench.cpp',
  'bench_report.cpp',
  'ceilings.cpp',
  'check.cpp',
  'compile.cpp',
  'contestant.cpp',
  'info.cpp',
  'main.cpp',
  'options.cpp',
  'tune.cpp',
  link_with: [trials, libclstream.get_static_lib()],
  dependencies: [internals_dep, cli11, extras],
  override_options: cpp_options + ['optimization=1', 'unity_size=5'],
  install: true,
)

peer = executable(
  'clstream-peer',
  'peer_main.cpp',
  link_with: trials,
  include_directories: [public_includes, '..'],
  dependencies: dependency('dl'),
  export_dynamic: true,
  install: true,
)
