# The three tables. Everything else reads them from tables.h.

# The batch engine's kernel families. A later one is preferred to an earlier one.
families = ['portable', 'mma-sm80', 'mma', 'mfma', 'cpu']

# Whether each op is built. It has a folder in kernels and in ops or offload, and a file in cli/ops.
ops = {
  'batch': true,
  'vectors': true,
  'gemm': blas.found(),
  'dense': get_option('dense').require(blas.found(), error_message: 'The dense op needs the GEMM').allowed(),
  'fft': have_fft,
  'grid': get_option('grid').allowed(),
  'pw': get_option('pw').require(have_fft, error_message: 'PW needs the FFT').allowed(),
}

# The parts of `clstream run`: the op that each needs, and the symbols that it stands in for. Each is a file in preload/parts.
parts = {
  'grid': ['grid', '''grid_cpu_create_task_list grid_cpu_free_task_list grid_cpu_collocate_task_list grid_cpu_integrate_task_list
           __qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix'''],
  'dbcsr': ['gemm', '''__dbcsr_mm_sched_MOD_dbcsr_mm_sched_init __dbcsr_mm_hostdrv_MOD_dbcsr_mm_hostdrv_init
            __dbcsr_mm_hostdrv_MOD_dbcsr_mm_hostdrv_process __dbcsr_mm_sched_MOD_dbcsr_mm_sched_barrier
            __dbcsr_mm_sched_MOD_dbcsr_mm_sched_finalize'''],
  'pw': ['pw', '''__pw_methods_MOD_fft_wrap_pw1pw2_r3d_c1d_rs_gs __pw_methods_MOD_fft_wrap_pw1pw2_c1d_r3d_gs_rs
         __fft_tools_MOD_fft3d_s __pw_grids_MOD_pw_grid_create_local __pw_grids_MOD_pw_grid_create_extended'''],
  'dense': ['dense', '''dsyev_ zheev_ dsyev_2stage_ zheev_2stage_ dsyevd_ zheevd_ dsygvd_ zhegvd_ dsygvx_ zhegvx_
            dpotrf_ zpotrf_ dpotri_ zpotri_ dtrsm_ ztrsm_
            pdsyevd_ pzheevd_ pdpotrf_ pzpotrf_ pdpotri_ pzpotri_ pdtrsm_ pztrsm_ pdtrmm_ pztrmm_ pdsymm_ pzhemm_
            __cp_fm_elpa_MOD_cp_fm_diag_elpa'''],
  'blas': ['gemm', 'sgemm_ dgemm_ cgemm_ zgemm_ cblas_sgemm cblas_dgemm cblas_cgemm cblas_zgemm'],
}

built_ops = []
built_parts = []
tables = configuration_data()
family_rows = ''
foreach name : families
  family_rows += ' ROW(@0@, "@1@")'.format(name.underscorify(), name)
endforeach
foreach name, is_built : ops
  built_ops += is_built ? name : []
endforeach
symbols = []
foreach name, part : parts
  if ops[part[0]]
    built_parts += name
    symbols += part[1].split()
    tables.set('CLSTREAM_SYMBOLS_OF_@0@(ROW)'.format(name.to_upper()), 'ROW(' + ') ROW('.join(part[1].split()) + ')')
  endif
endforeach
tables.set('CLSTREAM_HAS_VKFFT', have_vkfft.to_string())
tables.set('CLSTREAM_FAMILIES(ROW)', family_rows)
foreach table, names : {'OPS': built_ops, 'PARTS': built_parts, 'SYMBOLS': symbols}
  tables.set('CLSTREAM_@0@(ROW)'.format(table), names.length() == 0 ? '' : 'ROW(' + ') ROW('.join(names) + ')')
endforeach
configure_file(output: 'tables.h', configuration: tables)

# Header-only, so that the library needs none of them at run time. A sanitized build is not shipped, and the copies of
# fmt in its units would be a third of the code that it compiles.
is_sanitized = get_option('b_sanitize') != 'none'
helpers = [xxhash.partial_dependency(includes: true), json.partial_dependency(includes: true)]
helpers += is_sanitized ? fmt : fmt.partial_dependency(includes: true)
internal_args = ['-DXXH_INLINE_ALL', '-DCLSTREAM_VERSION_TEXT="@0@"'.format(meson.project_version())]
internal_args += is_sanitized ? [] : '-DFMT_HEADER_ONLY'

internals_dep = declare_dependency(
  include_directories: [public_includes, compat_includes, include_directories('.')],
  compile_args: internal_args,
  dependencies: [opencl, threads, dl, helpers],
)
headers_dep = internals_dep.partial_dependency(includes: true, compile_args: true)

# Each layer adds its archives, and may use only those of the layers before it.
engine = []
unoptimised = []
in_layer = {'dependencies': internals_dep, 'override_options': cpp_options, 'pic': true}
foreach layer : ['kernels', 'base', 'runtime', 'programs', 'ops', 'offload', 'api', 'preload']
  subdir(layer)
endforeach

# It enters programs which bring a C++ runtime or an OpenCL loader of their own, older or newer than ours. So it holds its
# runtime, and needs only the C library. A sanitizer must see the calls of a shared runtime.
shims = []
self_contained = []
if not is_sanitized
  shims = static_library('shims', 'base/unwinder.cpp', 'runtime/loader_on_demand.cpp', kwargs: in_layer)
  # As arguments, since libclstream.a must not take them in. Nothing calls the constructor, so it is asked for by name.
  self_contained = ['-static-libstdc++', '-static-libgcc', '-Wl,--undefined=prime_own_unwinder', shims.full_path()]
endif

libclstream = both_libraries(
  'clstream',
  link_whole: engine + unoptimised,  # of two copies of a template, the linker takes the first
  dependencies: internals_dep,
  # nodelete: the drivers' threads outlive a dlclose, and so must the state that they use.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'api/exports.map', '-Wl,-z,nodelete'] + self_contained,
  link_depends: ['api/exports.map', shims],
  version: meson.project_version(),
  soversion: 1,
  install: true,
)
clstream_dep = declare_dependency(include_directories: public_includes, link_with: libclstream.get_shared_lib())
meson.override_dependency('clstream', clstream_dep)

# The ops' libraries are other names of the one engine.
op_libraries = []
foreach name : built_ops
  if name not in ['batch', 'vectors']
    op_libraries += name
    meson.override_dependency('clstream-' + name, clstream_dep)
    foreach ending : ['.so', '.so.1']
      install_symlink('libclstream-' + name + ending, pointing_to: 'libclstream.so.1', install_dir: get_option('libdir'))
    endforeach
  endif
endforeach

as_stand_in = {'sources': 'preload/stand_in.c', 'dependencies': dl, 'link_args': '-Wl,-z,nodelete', 'install': true}
libpreload = shared_library('clstream-preload', c_args: ['-DSYMBOLS=CLSTREAM_SYMBOLS', '-DSPEAKS_AT_EXIT'], kwargs: as_stand_in)
if ops['gemm']
  libblas = shared_library('clstream-blas', c_args: '-DSYMBOLS=CLSTREAM_SYMBOLS_OF_BLAS', version: meson.project_version(), soversion: 1, kwargs: as_stand_in)
  host_blas = shared_library('clstream-host-blas', 'offload/gemm/host_blas.c', dependencies: blas, install: true)
endif
