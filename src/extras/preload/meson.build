if not have_grid
  subdir_done()
endif

ledger = static_library('ledger', 'ledger.cpp', dependencies: extras_dep, override_options: cpp_options)
grid_choice = static_library('grid-choice', 'grid_choice.cpp', dependencies: extras_dep, override_options: cpp_options)

libpreload = shared_library(
  'clstream-preload',
  'cp2k_host.cpp',
  'grid.cpp',
  'job.cpp',
  'twin_list.cpp',
  have_gemm ? 'gemm.cpp' : [],
  link_whole: have_gemm ? blas_entries : [],
  link_with: [have_gemm ? gemm_engine : [], grid_choice, grid_engine, ledger, libclstream.get_static_lib()],
  dependencies: extras_dep,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'] + self_contained,
  link_depends: stand_ins,
  override_options: cpp_options,
  install: true,
)
