have_grid = get_option('grid').allowed()
if not have_grid
  subdir_done()
endif

# Drivers print their count of warnings among the program's own output. tests/offline_kernels.sh looks for warnings.
prelude = '#pragma clang diagnostic ignored "-Weverything"\n' + fs.read('../../kernels/common.h') + fs.read('kernels/records.h')
grid_sources = configure_file(
  input: 'sources.cpp.in',
  output: 'sources.cpp',
  configuration: {
    'PAIRS': prelude + fs.read('kernels/pairs.cl') + fs.read('kernels/cpu_copies.cl'),
    'GPU': prelude + fs.read('kernels/points.h') + fs.read('kernels/gpu_collocate.cl') + fs.read('kernels/gpu_integrate.cl'),
    'CPU': prelude + fs.read('kernels/points.h') + fs.read('kernels/cpu.cl'),
  },
)

grid_engine = static_library(
  'grid-engine',
  'basis.cpp',
  'cell.cpp',
  'cp2k_list.cpp',
  'direct_sum.cpp',
  'func.cpp',
  'launches.cpp',
  'mapping.cpp',
  'programs.cpp',
  'sample.cpp',
  'schedule.cpp',
  'self_test.cpp',
  'task_list.cpp',
  grid_sources,
  'api.cpp',
  # Where a Gaussian's middle lies on a point, its rounding decides which points the task has.
  cpp_args: '-ffp-contract=off',
  dependencies: extras_dep,
  override_options: cpp_options,
)
grid_static_dep = declare_dependency(link_with: grid_engine)

libgrid = shared_library(
  'clstream-grid',
  'cp2k.cpp',
  link_whole: grid_engine,
  dependencies: [extras_dep, clstream_dep],
  link_args: extras_exports,
  version: meson.project_version(),
  soversion: 1,
  override_options: cpp_options,
  install: true,
  install_rpath: '$ORIGIN',
)
grid_dep = declare_dependency(link_with: libgrid, dependencies: clstream_dep)
meson.override_dependency('clstream-grid', grid_dep)
