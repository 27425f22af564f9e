# Looks for everything first, so that one message can name all that is missing. The lowest versions are Debian 12's.
cpp = meson.get_compiler('cpp')
missing = []

if cpp.get_id() == 'gcc' and cpp.version().version_compare('<12')
  missing += 'GCC 12'
endif

blas_packages = {
  'auto': ['blas', 'openblas', 'flexiblas'],
  'openblas': ['openblas'],
  'flexiblas': ['flexiblas'],
  'mkl': ['mkl-sdl'],
  'blis': ['blis'],
}
# The names for pkg-config, the lowest version, and the options that need it. With none, the core does.
packages = {
  'opencl': [['OpenCL'], '1.2', []],
  'fmt': [['fmt'], '9.1', []],
  'xxhash': [['libxxhash'], '0.8.1', []],
  'json': [['nlohmann_json'], '3.11.2', []],
  'cli11': [['CLI11'], '2.1.2', ['command', 'samples']],
  'blas': [blas_packages[get_option('blas')], '0', ['gemm']],
}
foreach variable, package : packages
  is_wanted = package[2].length() == 0
  is_needed = is_wanted
  foreach option : package[2]
    is_wanted = is_wanted or get_option(option).allowed()
    is_needed = is_needed or get_option(option).enabled()
  endforeach
  found = is_wanted ? dependency(package[0], version: '>=' + package[1], required: false) : dependency('', required: false)
  set_variable(variable, found)
  if is_needed and not found.found()
    missing += ' or '.join(package[0]) + (package[1] == '0' ? '' : ' ' + package[1])
  endif
endforeach

threads = dependency('threads')
dl = dependency('dl')
if not cpp.links('int main() { throw 0; }', args: ['-static-libstdc++', '-static-libgcc'], name: 'a static C++ runtime')
  missing += 'libstdc++.a'
endif
if not cpp.has_header('CL/opencl.hpp', dependencies: opencl)
  missing += 'CL/opencl.hpp 2023.02'
endif

have_fft = get_option('fft').allowed()
have_vkfft = have_fft and get_option('vkfft').allowed() and cpp.has_header('vkFFT.h')
if get_option('vkfft').enabled() and have_fft and not have_vkfft
  missing += 'vkFFT.h 1.2.26'
endif

if not meson.is_subproject()
  have_tests = get_option('tests').allowed() and cpp.has_header('doctest/doctest.h')
  fftw = dependency('fftw3', version: '>=3.3', required: false)
  if get_option('tests').enabled()
    missing += have_tests ? [] : 'doctest/doctest.h 2.4.9'
    missing += fftw.found() or not get_option('fft').enabled() ? [] : 'fftw3 3.3'
  endif
endif

if missing.length() > 0
  error('These are missing, or older than the version given:\n  ' + '\n  '.join(missing))
endif
