pw_option = get_option('pw').require(have_fft, error_message: 'PW needs the FFT library')
openmp = dependency('openmp', language: 'cpp', required: pw_option)
have_pw = openmp.found()
if not have_pw
  subdir_done()
endif

pw_engine = static_library(
  'pw-engine',
  'cp2k.cpp',
  'engine.cpp',
  'kernels.cpp',
  'maps.cpp',
  'part.cpp',
  'staging.cpp',
  'whole_grid.cpp',
  custom_target(input: 'kernels.cl', kwargs: embed),
  dependencies: [extras_dep, openmp, dependency('libxxhash').partial_dependency(includes: true)],
  override_options: cpp_options,
)
pw_static_dep = declare_dependency(link_with: pw_engine, dependencies: [fft_static_dep, openmp])

libpw = shared_library(
  'clstream-pw',
  link_whole: pw_engine,
  dependencies: [extras_dep, fft_dep, openmp],
  link_args: extras_exports,
  version: meson.project_version(),
  soversion: 1,
  install: true,
  install_rpath: '$ORIGIN',
)
pw_dep = declare_dependency(link_with: libpw, dependencies: clstream_dep)
meson.override_dependency('clstream-pw', pw_dep)
