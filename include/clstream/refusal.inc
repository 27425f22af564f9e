! How our modules refuse an argument. It is not for programs. arrays.f90 includes it, to spare them a file to compile.
module clstream_refusal
  use clstream_binding
  use clstream, only: clstream_invalid_argument
  implicit none

  interface
    integer(c_int) function c_report_error(status, message) bind(c, name="clstream_report_error")
      import
      integer(c_int), value :: status
      character(kind=c_char) :: message(*)
    end function
  end interface

contains

  subroutine refuse(problem, stat)
    character(*), intent(in) :: problem
    integer, intent(out), optional :: stat
    call conclude(c_report_error(clstream_invalid_argument, problem//c_null_char), stat)
  end subroutine

  logical function is_number(call_name, value, scalar, stat)
    character(*), intent(in) :: call_name
    class(*), intent(in) :: value
    type(c_scalar), intent(out) :: scalar
    integer, intent(out), optional :: stat
    is_number = .true.
    select type (value)
    type is (integer)
      scalar = c_scalar(value, 0)
    type is (real(c_float))
      scalar = c_scalar(value, 0)
    type is (real(c_double))
      scalar = c_scalar(value, 0)
    type is (complex(c_float_complex))
      scalar = c_scalar(real(value), aimag(value))
    type is (complex(c_double_complex))
      scalar = c_scalar(real(value), aimag(value))
    class default
      is_number = .false.
      call refuse(call_name//": alpha and beta must be default integers, or in single or double precision", stat)
    end select
  end function

  function listed(numbers) result(text)
    integer(c_size_t), intent(in) :: numbers(:)
    character(:), allocatable :: text
    character(22*size(numbers)) :: line
    if (size(numbers) > 0) write (line, "(*(i0, :, ', '))") numbers
    text = "("//trim(line)//")"
  end function

end module
