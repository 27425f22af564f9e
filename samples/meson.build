# The optimiser is slow on CLI11, and the files that include it hold no timed work of the host.
with_cli11 = ['optimization=1']

# Each sample checks its own result, so a small run of it is a test.
water = executable(
  'water',
  'water/main.cpp',
  link_with: static_library('water-parts', 'water/matrix.cpp', 'water/worker.cpp', dependencies: clstream_dep),
  dependencies: [clstream_dep, cli11, threads],
  override_options: with_cli11,
)
small_water = ['--box=3', '--cutoff=3.5', '--threads=3']
kernels_in = '-DSAMPLE_KERNELS="' + meson.current_source_dir() / '@0@"'

small_runs = {
  'water_molecules': [water, small_water],
  'water_atoms': [water, small_water + '--blocking=atoms'],
  'saxpy_c': [executable('saxpy_c', 'saxpy/saxpy.c', dependencies: clstream_dep), []],
  'saxpy_cpp': [executable('saxpy_cpp', 'saxpy/saxpy.cpp', dependencies: clstream_dep), []],
  'nbody': [
    executable('nbody', 'nbody/nbody.cpp', cpp_args: kernels_in.format('nbody/nbody.cl'), dependencies: [clstream_dep, cli11], override_options: with_cli11),
    ['--atoms=300', '--steps=5'],
  ],
}

if have_fortran
  cg = executable(
    'cg',
    'cg/cg.F90',
    fortran_args: [kernels_in.format('cg/cg.cl'), '-ffree-line-length-none'],
    dependencies: fortran_dep,
  )
  small_runs += {
    'saxpy_fortran': [executable('saxpy_fortran', 'saxpy/saxpy.f90', dependencies: fortran_dep), []],
    'cg': [cg, ['11']],
  }
endif

if ops['fft'] and ops['gemm']
  planewave = executable(
    'planewave',
    'planewave/main.cpp',
    override_options: with_cli11,
    cpp_args: kernels_in.format('planewave/planewave.cl'),
    dependencies: [clstream_dep, cli11],
  )
  small_runs += {'planewave': [planewave, ['--grid=12', '--bands=5', '--atoms=3']]}
  if have_fortran
    twin = executable(
      'planewave_fortran',
      'planewave/model.f90',
      'planewave/planewave.F90',
      fortran_args: [kernels_in.format('planewave/planewave.cl'), '-ffree-line-length-none'],
      dependencies: [fortran_dep],
    )
    small_runs += {'planewave_fortran': [twin, ['12']]}
  endif
endif

if get_option('tests').allowed()
  foreach name, run : small_runs
    test(name, run[0], args: run[1], env: test_env, timeout: 300)
  endforeach
endif

subdir('eam')
