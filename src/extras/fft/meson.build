if not have_fft
  subdir_done()
endif

# Not optimised: vkFFT.h takes minutes to optimise, and only prints text, once per plan.
fft_generator = static_library(
  'fft-generator',
  'generator.cpp',
  dependencies: extras_dep,
  override_options: ['cpp_std=c++20', 'optimization=0'],
  pic: true,
)

fft_engine = static_library(
  'fft-engine',
  'api.cpp',
  'on_host.cpp',
  'self_test.cpp',
  'sphere.cpp',
  'sphere_complex.cpp',
  'sphere_real.cpp',
  'sticks.cpp',
  'sweep.cpp',
  'sweep_any_length.cpp',
  'sweep_chirp.cpp',
  'sweep_choice.cpp',
  'sweep_generated.cpp',
  'transform.cpp',
  custom_target(input: [common_h, 'access.cl', 'any_length.cl', 'chirp.cl'], kwargs: embed),
  dependencies: extras_dep,
  override_options: cpp_options,
)
fft_static_dep = declare_dependency(link_with: [fft_engine, fft_generator])

libfft = shared_library(
  'clstream-fft',
  link_whole: [fft_engine, fft_generator],
  dependencies: [extras_dep, clstream_dep],
  link_args: extras_exports,
  version: meson.project_version(),
  soversion: 1,
  install: true,
  install_rpath: '$ORIGIN',
)
fft_dep = declare_dependency(link_with: libfft, dependencies: clstream_dep)
meson.override_dependency('clstream-fft', fft_dep)
