have_gemm = blas.found()
if not have_gemm
  subdir_done()
endif

gemm_kernels = custom_target(input: [common_h, matrix_instructions_h, 'gemm.cl', 'tile_mfma.h', 'tile_mma.h', 'tile_plain.h'], kwargs: embed)

# Several libraries hold this, each in front of a BLAS of its own choice.
gemm_engine = static_library(
  'gemm-engine',
  'balance.cpp',
  'hybrid.cpp',
  'kernels.cpp',
  'on_device.cpp',
  'on_host.cpp',
  'pipeline.cpp',
  'self_test.cpp',
  gemm_kernels,
  dependencies: extras_dep,
  override_options: cpp_options + ['optimization=3'],
)

gemm_api = static_library('gemm-api', 'api.cpp', dependencies: extras_dep, override_options: cpp_options)
gemm_static_dep = declare_dependency(link_with: [gemm_api, gemm_engine])

blas_entries = static_library('blas-entries', 'blas.cpp', 'next_blas.cpp', dependencies: extras_dep, override_options: cpp_options)

gemm_libraries = {}
foreach name, parts : {'gemm': ['linked_blas.cpp', gemm_api, blas, []], 'blas': ['drop_in.cpp', blas_entries, [], self_contained]}
  gemm_libraries += {
    name: shared_library(
      'clstream-' + name,
      parts[0],
      link_whole: [parts[1], gemm_engine],
      dependencies: [extras_dep, clstream_dep, parts[2]],
      link_args: extras_exports + parts[3],
      link_depends: stand_ins,
      version: meson.project_version(),
      soversion: 1,
      override_options: cpp_options,
      install: true,
      install_rpath: '$ORIGIN',
    ),
  }
endforeach
gemm_dep = declare_dependency(link_with: gemm_libraries['gemm'], dependencies: clstream_dep)
meson.override_dependency('clstream-gemm', gemm_dep)
