to_libdir = '-DCLSTREAM_BINDIR_TO_LIBDIR="@0@"'.format(layout['BINDIR_TO_PREFIX'] / get_option('libdir'))

# These take any library's entry points, and so serve clstream-peer too.
bench_cases = static_library(
  'bench-cases',
  files('measure/bench_case.cpp', 'measure/workload.cpp'),
  dependencies: headers_dep,
  override_options: cpp_options,
)

op_sources = []
foreach name : built_ops
  op_sources += 'ops' / name + '.cpp'
endforeach
# Not combined into one unit, since they all use the same few names.
op_cases = static_library('op-cases', op_sources, cpp_args: to_libdir, dependencies: headers_dep, override_options: 'optimization=1')

# Linked statically, because the tuner and the diagnostics need more of the library than it exports.
command = executable(
  'clstream',
  'main.cpp',
  'self_description.cpp',
  'measure/ceilings.cpp',
  'measure/trial.cpp',
  'offline/clang.cpp',
  'offline/compiler_run.cpp',
  'offline/ocloc.cpp',
  'ops/op.cpp',
  'verbs/bench.cpp',
  'verbs/bench_table.cpp',
  'verbs/check.cpp',
  'verbs/check_report.cpp',
  'verbs/compile.cpp',
  'verbs/info.cpp',
  'verbs/inventory.cpp',
  'verbs/run.cpp',
  'verbs/run_checks.cpp',
  'verbs/tune.cpp',
  cpp_args: to_libdir,
  link_with: [bench_cases, op_cases, libclstream.get_static_lib()],
  dependencies: [internals_dep, cli11],
  override_options: cpp_options + ['optimization=1', 'unity_size=6'],
  install: true,
)

if meson.can_run_host_binaries()
  as_printed = {'capture': true, 'install': true}
  custom_target(output: 'clstream.1', command: [command, 'manual-page'], install_dir: get_option('mandir') / 'man1', kwargs: as_printed)
  subdir('completion')
endif

peer = executable(
  'clstream-peer',
  'measure/peer_main.cpp',
  link_with: bench_cases,
  dependencies: [headers_dep, dependency('dl')],
  export_dynamic: true,
  install: true,
)
