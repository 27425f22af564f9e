project(
  'clstream',
  ['cpp', 'c'],
  version: run_command('tools/version', check: true).stdout().strip(),
  license: 'BSD-3-Clause',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'c_std=c99', 'debug=false', 'optimization=2', 'warning_level=3'],
)

fs = import('fs')
fs.read('include/clstream/clstream.h')  # so that a new version configures anew
subdir('dependencies')
public_includes = include_directories('include')
compat_includes = include_directories('compat')
# Most of a compile goes into the header-only dependencies, so files are compiled several at a time.
# Meson 1.0 counts a generated header among them, and fails if that alone would start a new unit.
# The standard is repeated here because a parent project's own would override the default above.
cpp_options = ['unity=on', 'unity_size=20', 'cpp_std=c++20']

subdir('src')
subdir('packaging')
subdir('compat')

# As a subproject, only the library is wanted.
if meson.is_subproject()
  subdir_done()
endif

# The tests keep out of the user's caches.
test_env = {'XDG_CACHE_HOME': meson.current_build_dir() / 'tests/cache'}

# The modules are installed as source, since compiled ones suit one compiler only. This build is for samples and tests.
have_fortran = add_languages('fortran', required: get_option('fortran'), native: false)
if have_fortran
  modules = []
  foreach name : ['clstream', 'arrays', 'vector', 'gemm', 'dense', 'fft', 'grid']
    modules += 'include/clstream' / name + '.f90'
  endforeach
  fortran_module = static_library('clstream-fortran', modules, override_options: ['fortran_std=f2018'])
  fortran_dep = declare_dependency(link_with: fortran_module, dependencies: clstream_dep)
endif

if get_option('command').allowed() and cli11.found()
  subdir('src/cli')
endif
if get_option('samples').allowed() and cli11.found()
  subdir('samples')
endif

if have_tests
  subdir('tests')
endif
