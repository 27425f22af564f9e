! Calls the backend as DBCSR does: from OpenMP threads on MPI ranks, with a stream and a C buffer for each thread.
program dbcsr_pattern
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use omp_lib
  implicit none

  interface
    integer(c_int) function acc_init() bind(c, name="c_dbcsr_acc_init")
      import
    end function
    integer(c_int) function acc_finalize() bind(c, name="c_dbcsr_acc_finalize")
      import
    end function
    integer(c_int) function device_synchronize() bind(c, name="c_dbcsr_acc_device_synchronize")
      import
    end function
    integer(c_int) function get_ndevices(count) bind(c, name="c_dbcsr_acc_get_ndevices")
      import
      integer(c_int) :: count
    end function
    integer(c_int) function set_active_device(index) bind(c, name="c_dbcsr_acc_set_active_device")
      import
      integer(c_int), value :: index
    end function
    integer(c_int) function stream_create(stream, name, priority) bind(c, name="c_dbcsr_acc_stream_create")
      import
      type(c_ptr) :: stream
      character(kind=c_char) :: name(*)
      integer(c_int), value :: priority
    end function
    integer(c_int) function allocate_on_device(pointer, bytes) bind(c, name="c_dbcsr_acc_dev_mem_allocate")
      import
      type(c_ptr) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function h2d(from, to, bytes, stream) bind(c, name="c_dbcsr_acc_memcpy_h2d")
      import
      type(c_ptr), value :: from, to, stream
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function d2h(from, to, bytes, stream) bind(c, name="c_dbcsr_acc_memcpy_d2h")
      import
      type(c_ptr), value :: from, to, stream
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function transpose_blocks(list, first, count, data, type, m, n, limit, stream) &
      bind(c, name="libsmm_acc_transpose")
      import
      type(c_ptr), value :: list, data, stream
      integer(c_int), value :: first, count, type, m, n, limit
    end function
    integer(c_int) function process(host_stack, stack, count, type, a, b, c, m, n, k, limit, one_shape, stream, c_stream) &
      bind(c, name="libsmm_acc_process")
      import
      integer(c_int) :: host_stack(*)
      type(c_ptr), value :: stack, a, b, c, stream, c_stream
      integer(c_int), value :: count, type, m, n, k, limit, one_shape
    end function
  end interface

  integer(c_int), parameter :: m = 5, n = 13, k = 7, blocks = 40, real_8 = 3, limit = 80
  real(c_double), target :: a(m, k, blocks), b(k, n, blocks)
  integer(c_int), target :: b_offsets(blocks)
  type(c_ptr) :: upload_stream, device_a, device_b
  integer :: rank, devices, provided, i

  call mpi_init_thread(mpi_thread_funneled, provided)
  call mpi_comm_rank(mpi_comm_world, rank)
  call must(get_ndevices(devices))
  call must(set_active_device(mod(rank, devices)))
  call must(acc_init())
  call random_number(a)
  call random_number(b)
  b_offsets = [(i*k*n, i=0, blocks - 1)]
  call must(stream_create(upload_stream, "uploads"//c_null_char, -1))
  device_a = uploaded(c_loc(a), c_sizeof(a), upload_stream)
  device_b = uploaded(c_loc(b), c_sizeof(b), upload_stream)
  call must(transpose_blocks(uploaded(c_loc(b_offsets), c_sizeof(b_offsets), upload_stream), 0, blocks, device_b, real_8, &
                             k, n, limit, upload_stream))
  call must(device_synchronize())
  !$omp parallel num_threads(3)
  call multiply(1 + omp_get_thread_num() + rank)
  !$omp end parallel
  call must(acc_finalize())
  call mpi_finalize()

contains

  subroutine must(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) error stop "a backend call failed"
  end subroutine

  type(c_ptr) function uploaded(from, bytes, stream)
    type(c_ptr), intent(in) :: from, stream
    integer(c_size_t), intent(in) :: bytes
    call must(allocate_on_device(uploaded, bytes))
    call must(h2d(from, uploaded, bytes, stream))
  end function

  ! Runs the same stack once as one shape, from the device, and once as mixed, from the host.
  subroutine multiply(shift)
    integer, intent(in) :: shift
    real(c_double), target :: c(m, n, 2)
    real(c_double) :: expected(m, n, 2)
    integer(c_int), target :: host_stack(7, blocks), stack(3, blocks)
    type(c_ptr) :: stream, device_c, device_stack
    integer :: t, right, sum, one_shape

    c = 0
    expected = 0
    do t = 1, blocks
      right = 1 + mod(t*shift, blocks)
      sum = 1 + mod(t, 2)
      stack(:, t) = 1 + [(t - 1)*m*k, (right - 1)*k*n, (sum - 1)*m*n]
      host_stack(:, t) = [m, n, k, stack(:, t), sum]
      expected(:, :, sum) = expected(:, :, sum) + 2*matmul(a(:, :, t), b(:, :, right))
    end do
    call must(set_active_device(mod(rank, devices)))
    call must(stream_create(stream, "thread"//c_null_char, -1))
    device_c = uploaded(c_loc(c), c_sizeof(c), stream)
    device_stack = uploaded(c_loc(stack), c_sizeof(stack), stream)
    do one_shape = 0, 1
      call must(process(host_stack, device_stack, blocks, real_8, device_a, device_b, device_c, m, n, k, limit, one_shape, &
                        stream, stream))
    end do
    call must(d2h(device_c, c_loc(c), c_sizeof(c), stream))
    if (.not. all(abs(c - expected) < 1d-11)) error stop "wrong result"
  end subroutine

end program
