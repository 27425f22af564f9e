trials = static_library('trials', 'trial.cpp', 'workload.cpp', include_directories: [public_includes, '..'], override_options: cpp_options)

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
  dependencies: [internals_dep, cli11],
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
