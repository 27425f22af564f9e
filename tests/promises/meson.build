interfaces = {'libclstream': [libclstream.get_shared_lib(), public_headers]}
if have_gemm
  interfaces += {'libclstream-gemm': [gemm_libraries['gemm'], headers / 'gemm.h'], 'libclstream-blas': [gemm_libraries['blas']]}
endif
if have_fft
  interfaces += {'libclstream-fft': [libfft, headers / 'fft.h']}
endif
if have_pw
  interfaces += {'libclstream-pw': [libpw, headers / 'cp2k_pw.h']}
endif
if have_grid
  interfaces += {'libclstream-grid': [libgrid, headers / 'grid.h', headers / 'cp2k_grid.h']}
endif
foreach name, parts : interfaces
  test('interface_of_' + name, find_program('interface.sh'), args: [files(name + '.txt'), parts], suite: 'promises')
endforeach

# Linked statically, to read the entries for devices that are not here.
formats_suite = executable(
  'tuning-format-tests',
  'test_tuning_formats.cpp',
  cpp_args: '-DTUNING_FILES="@0@"'.format(meson.current_source_dir()),
  dependencies: [support_dep, static_core_dep],
  override_options: ['optimization=0'],
)
test('tuning_formats', formats_suite, env: test_env, suite: 'promises', timeout: 300)
