! Conjugate gradients on the 7-point Poisson matrix of a cube. No scalar visits the host, so the loop never waits.
! Usage: cg [POINTS_PER_EDGE]
program cg
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  use clstream
  use clstream_arrays
  use clstream_vectors
  implicit none
  integer(int32), allocatable :: columns(:, :)
  real(real64), allocatable :: values(:, :), b(:), solution(:)
  real(real64) :: residual
  integer(int64) :: began, ended, rate
  integer :: edge, n

  edge = edge_from_arguments()
  n = edge**3
  call assemble()
  allocate (b(n), solution(n))
  call random_number(b)
  call solve(1)  ! keeps compiling out of the time
  call solve(5*edge)
  residual = norm2(b - times_matrix(solution))/norm2(b)
  print "(i0, a, i0, a, f7.4, a, es8.1)", n, " unknowns, ", 5*edge, " iterations in ", real(ended - began)/real(rate), &
    " s, relative residual on the host ", residual
  if (.not. residual < 1d-8) error stop "WRONG"

contains

  ! x and r are the columns of one array, and so are p and q = -A p, so that one launch moves both.
  subroutine solve(iterations)
    integer, intent(in) :: iterations
    type(clstream_program) :: program
    type(clstream_kernel) :: apply
    type(clstream_array) :: matrix(2), xr, pq, x, r, p, q, rr(0:1), p_dot_q
    integer :: i
    call clstream_program_from_file(program, SAMPLE_KERNELS)
    call clstream_program_kernel(program, "apply", apply)
    call matrix(1)%allocate_from(columns)
    call matrix(2)%allocate_from(values)
    call xr%allocate_from(reshape([0*b, b], [n, 2]))
    call pq%allocate_from(reshape([0*b, 0*b], [n, 2]))
    call rr(0)%allocate_from(1d0)
    call rr(1)%allocate_from(1d0)
    call p_dot_q%allocate_from(0d0)
    x = xr%slice(1, 1); r = xr%slice(2, 2); p = pq%slice(1, 1); q = pq%slice(2, 2)
    call system_clock(began, rate)
    do i = 1, iterations
      associate (old => rr(mod(i - 1, 2)), new => rr(mod(i, 2)))
        call clstream_dot(r, r, new)
        call clstream_kernel_launch(apply, n, [clstream_arg(int(n, int32)), clstream_arg(matrix(1)), &
          clstream_arg(matrix(2)), clstream_arg(r), clstream_arg(new), clstream_arg(old), clstream_arg(pq)], group=256)
        call clstream_dot(p, q, p_dot_q)
        call clstream_axpy(clstream_ratio(new, p_dot_q, value=-1), pq, xr)
      end associate
    end do
    call clstream_stream_sync()
    call system_clock(ended)
    call x%download(solution)
  end subroutine

  integer function edge_from_arguments() result(points)
    character(32) :: text
    integer :: status
    points = 32
    if (command_argument_count() == 0) return
    call get_command_argument(1, text)
    read (text, "(i32)", iostat=status) points
    if (status /= 0 .or. points < 1 .or. points > 600) error stop "usage: cg [POINTS_PER_EDGE], from 1 to 600"
  end function

  ! A neighbour outside the cube is the point itself, with the value 0.
  subroutine assemble()
    integer :: row, entry, step, side, position
    allocate (columns(n, 7), values(n, 7))
    do row = 1, n
      columns(row, :) = row
      values(row, :) = [0, 0, 0, 0, 0, 0, 6]
      do entry = 1, 6
        step = edge**((entry - 1)/2)
        side = (-1)**entry
        position = mod((row - 1)/step, edge) + side
        if (position < 0 .or. position >= edge) cycle
        columns(row, entry) = row + side*step
        values(row, entry) = -1
      end do
    end do
  end subroutine

  function times_matrix(v) result(w)
    real(real64), intent(in) :: v(:)
    real(real64), allocatable :: w(:)
    integer :: row
    w = [(sum(values(row, :)*v(columns(row, :))), row=1, n)]
  end function

end program
