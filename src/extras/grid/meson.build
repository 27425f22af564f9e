have_grid = get_option('grid').allowed()
if not have_grid
  subdir_done()
endif

grid_kernels = custom_target(
  input: [
    common_h,
    files('kernels/records.h', 'kernels/points.h', 'kernels/pairs.cl'),
    files('kernels/sums.h', 'kernels/join_words.cl'),
    files('kernels/cpu.cl', 'kernels/cpu_copies.cl'),
    files('kernels/gpu_collocate.cl', 'kernels/gpu_integrate.cl'),
  ],
  kwargs: embed,
)

grid_engine = static_library(
  'grid-engine',
  'api.cpp',
  'basis.cpp',
  'cell.cpp',
  'choice.cpp',
  'cp2k_list.cpp',
  'direct_sum.cpp',
  'frames.cpp',
  'func.cpp',
  'launches.cpp',
  'mapping.cpp',
  'programs.cpp',
  'sample.cpp',
  'schedule.cpp',
  'self_test.cpp',
  'sums.cpp',
  'task_list.cpp',
  grid_kernels,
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
