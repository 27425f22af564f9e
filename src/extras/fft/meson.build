have_fft = meson.get_compiler('cpp').has_header('vkFFT.h', required: get_option('fft'))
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

libfft = both_libraries(
  'clstream-fft',
  'api.cpp',
  'proof.cpp',
  'sphere.cpp',
  'sweep.cpp',
  'transform.cpp',
  configure_file(input: 'embedded.cpp.in', output: 'embedded.cpp', configuration: {'SOURCE': fs.read('access.cl')}),
  link_whole: fft_generator,
  dependencies: [extras_dep, clstream_dep],
  link_args: extras_exports,
  version: meson.project_version(),
  soversion: 1,
  override_options: cpp_options,
  install: true,
)
fft_dep = declare_dependency(link_with: libfft.get_shared_lib(), dependencies: clstream_dep)
meson.override_dependency('clstream-fft', fft_dep)

fft_steps_up = []
foreach _ : get_option('libdir').split('/')
  fft_steps_up += '..'
endforeach
configure_file(
  input: 'clstream-fft.pc.in',
  output: '@BASENAME@',
  configuration: {
    'LIBDIR': get_option('libdir'),
    'LIBDIR_TO_PREFIX': '/'.join(fft_steps_up),
    'VERSION': meson.project_version(),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)
