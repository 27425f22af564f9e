! What the Fortran tests share.
module checks
  use, intrinsic :: iso_fortran_env, only: int32, int64, sp => real32, dp => real64
  use, intrinsic :: iso_c_binding, only: c_loc
  use clstream
  implicit none
  integer :: stat

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  ! Of the call that has just set `stat`.
  subroutine expect_refusal(part)
    character(*), intent(in) :: part
    character(:), allocatable :: message
    message = clstream_last_error()
    call expect(stat == clstream_invalid_argument .and. index(message, part) > 0, "no "//part//" in "//message)
    stat = clstream_ok
  end subroutine

  function noise(rows, columns)
    integer, intent(in) :: rows, columns
    complex(dp) :: noise(rows, columns)
    real(dp) :: parts(rows, columns, 2)
    call random_number(parts)
    noise = cmplx(parts(:, :, 1), parts(:, :, 2), dp)
  end function

end module
