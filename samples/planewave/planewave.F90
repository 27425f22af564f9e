! The twin of main.cpp: the device's part of one step of a plane-wave code, with each stage checked on the host.
! Usage: planewave_fortran [POINTS_PER_EDGE]
program planewave
  use, intrinsic :: iso_fortran_env, only: int32
  use clstream
  use clstream_arrays, arg => clstream_arg
  use clstream_ffts
  use clstream_gemms
  use model
  implicit none
  integer, parameter :: group = 128, slice_count = 256
  type(clstream_program) :: kernels
  type(clstream_array) :: bands, potential, q, waves, atoms
  real(dp) :: errors(4)

  call make_model()
  call clstream_program_from_file(kernels, SAMPLE_KERNELS, ["GROUP=128", "PAIRS=10 "])
  call bands%allocate_from(host%bands)
  call potential%allocate_from(host%potential)
  call q%allocate_from(host%q)
  call waves%allocate_from(density_sphere%waves)
  call atoms%allocate_from(host%atoms)
  errors(1) = potential_error(potential_times_bands())
  errors(2) = overlap_error(overlap())
  errors(3) = density_error(addusdens())
  errors(4) = d_error(newd())
  print "(a, 4es9.1)", "Errors of the local potential, the overlap, addusdens and newd:", errors
  if (.not. all(errors < 1d-10)) error stop "WRONG: a stage differs from the host."

contains

  type(clstream_kernel) function kernel(name)
    character(*), intent(in) :: name
    call clstream_program_kernel(kernels, name, kernel)
  end function

  ! A kernel's int has 32 bits, whatever the default integer has.
  type(clstream_argument) function int_arg(number)
    integer, intent(in) :: number
    int_arg = arg(int(number, int32))
  end function

  type(clstream_fft_plan) function plan_for(indices) result(plan)
    integer, intent(in) :: indices(:)
    call clstream_fft_plan_sphere(plan, clstream_complex_double, [edge, edge, edge], indices, clstream_fft_one_based)
  end function

  function potential_times_bands() result(found)
    complex(dp) :: found(size(host%bands, 1), band_count)
    type(clstream_array) :: in_real_space, grids, product
    type(clstream_fft_plan) :: of_bands, of_density
    of_bands = plan_for(band_sphere%indices)
    of_density = plan_for(density_sphere%indices)
    call in_real_space%allocate(clstream_complex_double, [edge, edge, edge])
    call grids%allocate(clstream_complex_double, [edge, edge, edge, band_count])
    call product%allocate(bands%type(), bands%shape())
    call clstream_fft_from_sphere(of_density, potential, in_real_space)
    call clstream_fft_from_sphere(of_bands, bands, grids)
    call clstream_kernel_launch(kernel("apply_potential"), [edge**3, band_count], &
                                [int_arg(edge**3), arg(in_real_space), arg(grids)], [group, 1])
    call clstream_fft_to_sphere(of_bands, grids, product)
    call product%download(found)
    call in_real_space%free(); call grids%free(); call product%free()
    call clstream_fft_destroy(of_bands); call clstream_fft_destroy(of_density)
  end function

  function overlap() result(found)
    complex(dp) :: found(band_count, band_count)
    type(clstream_array) :: s
    call s%allocate(clstream_complex_double, shape(found))
    call clstream_gemm("C", "N", 1, bands, bands, 0, s)
    call s%download(found)
    call s%free()
  end function

  function addusdens() result(found)
    complex(dp) :: found(size(host%potential))
    type(clstream_array) :: occupations, density
    call occupations%allocate_from(host%occupations)
    call density%allocate_from(host%smooth_density)
    call clstream_kernel_launch(kernel("addusdens"), size(found), [int_arg(size(found)), int_arg(atom_count), &
                                arg(waves), arg(atoms), arg(q), arg(occupations), arg(density)], group)
    call density%download(found)
    call occupations%free(); call density%free()
  end function

  function newd() result(found)
    real(dp) :: found(pair_count, atom_count)
    type(clstream_array) :: slices, d
    call slices%allocate(clstream_double, [slice_count, shape(found)])
    call d%allocate(clstream_double, shape(found))
    call clstream_kernel_launch(kernel("newd_slices"), [slice_count*group, atom_count], &
                                [int_arg(size(host%potential)), arg(waves), arg(atoms), arg(q), arg(potential), &
                                 arg(slices)])
    call clstream_kernel_launch(kernel("newd_total"), size(found), &
                                [int_arg(slice_count), arg(volume), arg(slices), arg(d)])
    call d%download(found)
    call slices%free(); call d%free()
  end function

end program
