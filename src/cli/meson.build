trials = static_library('trials', 'trial.cpp', 'workload.cpp', include_directories: [public_includes, '..'], override_options: cpp_options)

extras = []
if have_gemm
  # Apart, because the public C++ header and the library's own classes have the same names.
  gemm_trial = static_library('gemm-trial', 'trial_gemm.cpp', include_directories: '..', dependencies: extras_dep)
  extras += declare_dependency(link_with: gemm_trial, dependencies: gemm_static_dep, compile_args: '-DCLSTREAM_HAVE_GEMM')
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
