! y = a x + y on the device, from Fortran.
program saxpy_sample
  use, intrinsic :: iso_fortran_env, only: real32
  use clstream
  implicit none
  character(*), parameter :: source = &
    "kernel void saxpy(float a, global const float* x, global float* y) {"// &
    "  y[get_global_id(0)] += a * x[get_global_id(0)];"// &
    "}"
  integer, parameter :: n = 1000
  real(real32) :: x(n), y(n)
  type(clstream_program) :: program
  type(clstream_kernel) :: saxpy
  type(c_ptr) :: device_x, device_y
  integer :: i

  x = [(i, i=1, n)]
  y = 1

  call clstream_program_from_source(program, source)
  call clstream_program_kernel(program, "saxpy", saxpy)
  call clstream_memory_allocate(device_x, 4_c_size_t*n)
  call clstream_memory_allocate(device_y, 4_c_size_t*n)
  call clstream_memory_upload(device_x, x)
  call clstream_memory_upload(device_y, y)
  call clstream_kernel_launch(saxpy, n, [clstream_arg(2.0_real32), &
    clstream_argument_array(device_x, clstream_float), clstream_argument_array(device_y, clstream_float)])
  call clstream_memory_download(y, device_y)
  call clstream_memory_free(device_x)
  call clstream_memory_free(device_y)

  if (.not. all(abs(y - (2*x + 1)) < 1e-6)) error stop "WRONG"
  print "(a)", "right"
end program
