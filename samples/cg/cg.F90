! Conjugate gradients on the 7-point Poisson matrix of a cube, with the reductions on the device.
! Usage: cg [POINTS_PER_EDGE]
program cg
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use clstream, arg => clstream_arg
  implicit none
  integer, parameter :: most_items = 2**18  ! enough to fill a GPU, and each group adds only one atomic
  integer, allocatable :: starts(:), columns(:)
  real(real64), allocatable :: values(:), b(:), solution(:)
  real(real64) :: residual
  integer(int64) :: began, ended, rate
  integer :: edge, n, iterations

  edge = edge_from_arguments()
  n = edge**3
  call assemble()
  allocate (b(n), solution(n))
  call random_number(b)
  iterations = 1
  call solve()  ! keeps compiling out of the time
  iterations = 5*edge
  call solve()
  residual = norm2(b - times_matrix(solution))/norm2(b)
  print "(i0, a, i0, a, f7.4, a, es8.1)", n, " unknowns, ", iterations, " iterations in ", real(ended - began)/real(rate), &
    " s, relative residual on the host ", residual
  if (.not. residual < 1d-8) error stop "WRONG"

contains

  ! Everything that concerns the device is in this routine and the next two.
  subroutine solve()
    type(clstream_argument) :: matrix(3), x, r, p, q, pq, rr
    type(clstream_kernel) :: start, apply, descend, turn
    integer :: i, items
    start = kernel("start"); apply = kernel("apply"); descend = kernel("descend"); turn = kernel("turn")
    matrix = [array(size(starts), 4), array(size(columns), 4), array(size(values), 8)]
    x = array(n, 8); r = array(n, 8); p = array(n, 8); q = array(n, 8)
    pq = array(iterations, 8); rr = array(iterations + 1, 8)
    call clstream_memory_upload(matrix(1)%pointer, starts)
    call clstream_memory_upload(matrix(2)%pointer, columns)
    call clstream_memory_upload(matrix(3)%pointer, values)
    call clstream_memory_upload(r%pointer, b)
    items = min(n, most_items)
    call system_clock(began, rate)
    call clstream_kernel_launch(start, items, [arg(n), x, r, p, rr])
    do i = 0, iterations - 1
      call clstream_kernel_launch(apply, items, [arg(n), arg(i), matrix, p, q, pq])
      call clstream_kernel_launch(descend, items, [arg(n), arg(i), x, r, p, q, pq, rr])
      call clstream_kernel_launch(turn, items, [arg(n), arg(i), r, p, rr])
    end do
    call clstream_stream_sync()
    call system_clock(ended)
    call clstream_memory_download(solution, x%pointer)
  end subroutine

  type(clstream_kernel) function kernel(name)
    character(*), intent(in) :: name
    type(clstream_program) :: program
    call clstream_program_from_file(program, SAMPLE_KERNELS)
    call clstream_program_kernel(program, name, kernel)
  end function

  ! Zeroed device memory, which this short program leaves to its exit.
  type(clstream_argument) function array(count, element_bytes)
    integer, intent(in) :: count, element_bytes
    type(c_ptr) :: memory
    call clstream_memory_allocate(memory, int(count, c_size_t)*element_bytes)
    call clstream_memory_fill(memory, 0, int(count, c_size_t)*element_bytes)
    array = arg(memory)
  end function

  integer function edge_from_arguments() result(points)
    character(32) :: text
    integer :: status
    points = 32
    if (command_argument_count() == 0) return
    call get_command_argument(1, text)
    read (text, "(i32)", iostat=status) points
    if (status /= 0 .or. points < 1 .or. points > 600) error stop "usage: cg [POINTS_PER_EDGE], from 1 to 600"
  end function

  subroutine assemble()
    integer :: row, axis, side, at, position
    allocate (starts(n + 1), columns(7*n), values(7*n))
    at = 1
    do row = 1, n
      starts(row) = at
      columns(at) = row
      values(at) = 6
      at = at + 1
      do axis = 0, 2
        do side = -1, 1, 2
          position = mod((row - 1)/edge**axis, edge) + side
          if (position < 0 .or. position >= edge) cycle
          columns(at) = row + side*edge**axis
          values(at) = -1
          at = at + 1
        end do
      end do
    end do
    starts(n + 1) = at
    columns = columns(:at - 1)
    values = values(:at - 1)
  end subroutine

  function times_matrix(v) result(w)
    real(real64), intent(in) :: v(:)
    real(real64), allocatable :: w(:)
    integer :: row
    allocate (w(n))
    do row = 1, n
      w(row) = sum(values(starts(row):starts(row + 1) - 1)*v(columns(starts(row):starts(row + 1) - 1)))
    end do
  end function

end program
