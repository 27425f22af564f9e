test('c99_headers', executable('c99_headers', 'c99_headers.c', c_args: '-pedantic-errors', dependencies: clstream_dep))

headers = meson.project_source_root() / 'include/clstream'
public_headers = files(headers / 'clstream.h', headers / 'cp2k.h', headers / 'dbcsr.h', headers / 'extend.h', headers / 'vector.h', '../../compat/libxstream/libxstream.h')
foreach op, names : {'gemm': ['gemm.h'], 'dense': ['dense.h'], 'fft': ['fft.h'], 'grid': ['grid.h', 'cp2k_grid.h'], 'pw': ['cp2k_pw.h']}
  foreach name : ops[op] ? names : []
    public_headers += files(headers / name)
  endforeach
endforeach
test('linkage', find_program('linkage.sh'), args: [libclstream.get_shared_lib(), public_headers])

if have_fortran
  fortran_api = executable('fortran_api', 'fortran_api.f90', dependencies: checks)
  test('fortran_api', fortran_api, env: test_env, timeout: 300)
  fortran_bindings = find_program('fortran_bindings.sh')
  test('fortran_bindings', fortran_bindings, args: [public_headers[0], headers / 'clstream.f90', fortran_api])
endif
