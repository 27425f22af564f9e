! What our modules share. It is not for programs. clstream.f90 includes it, to spare them a file to compile.
!
! A default integer may be wider than C's int, so each goes through `narrow`. A clstream_scalar is passed as its two
! parts, in the registers where C expects the struct: flang would put that on the stack behind six integers.
module clstream_binding
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: clstream_ok = 0, clstream_invalid_argument = -1, clstream_invalid_setting = -2, &
    clstream_no_device = -3, clstream_unsupported = -4, clstream_out_of_memory = -5, clstream_build_failed = -6, &
    clstream_driver_error = -7, clstream_device_lost = -8, clstream_internal_error = -9
  integer, parameter :: most_dimensions = 15

  type, bind(c) :: clstream_device
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, bind(c) :: clstream_stream
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, bind(c) :: c_scalar
    real(c_double) :: real, imag
  end type

  interface
    type(c_ptr) function c_last_error() bind(c, name="clstream_last_error")
      import
    end function
    integer(c_int) function c_report_error(status, message) bind(c, name="clstream_report_error")
      import
      integer(c_int), value :: status
      character(kind=c_char) :: message(*)
    end function
    integer(c_int) function c_stream_sync(stream) bind(c, name="clstream_stream_sync")
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_memory_upload(stream, to, from, bytes) bind(c, name="clstream_memory_upload")
      import
      type(c_ptr), value :: stream, to, from
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_memory_download(stream, to, from, bytes) bind(c, name="clstream_memory_download")
      import
      type(c_ptr), value :: stream, to, from
      integer(c_size_t), value :: bytes
    end function
    integer(c_size_t) function strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine conclude(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(:), allocatable :: message
    if (present(stat)) then
      stat = status
    else if (status /= 0) then
      message = clstream_last_error()
      error stop message
    end if
  end subroutine

  subroutine refuse(problem, stat)
    character(*), intent(in) :: problem
    integer, intent(out), optional :: stat
    call conclude(c_report_error(narrow(clstream_invalid_argument), problem//c_null_char), stat)
  end subroutine

  ! One that does not fit becomes a number that no call takes.
  elemental integer(c_int) function narrow(number)
    integer, intent(in) :: number
    narrow = -huge(narrow)
    if (number > -huge(narrow) .and. number <= huge(narrow)) narrow = int(number, c_int)
  end function

  ! For sizes, which a program may well make that large.
  logical function fit_ints(call_name, sizes, stat)
    character(*), intent(in) :: call_name
    integer, intent(in) :: sizes(:)
    integer, intent(out), optional :: stat
    fit_ints = all(sizes <= huge(0_c_int))
    if (.not. fit_ints) call refuse(call_name//": the sizes "//listed(int(sizes, c_size_t))//" exceed 32 bits", stat)
  end function

  logical function is_number(call_name, value, scalar, stat)
    use, intrinsic :: iso_fortran_env, only: real_kinds
    character(*), intent(in) :: call_name
    class(*), intent(in) :: value
    type(c_scalar), intent(out) :: scalar
    integer, intent(out), optional :: stat
    ! -fdefault-real-8 makes 1d0 wider than C's double, even where the compiler has no such numbers.
    integer, parameter :: wide = merge(kind(1d0), kind(1.0_c_double), any(real_kinds == kind(1d0)))
    is_number = .true.
    select type (value)
    type is (integer(c_int32_t))
      scalar = c_scalar(real(value, c_double), 0)
    type is (integer(c_int64_t))
      scalar = c_scalar(real(value, c_double), 0)
    type is (real(c_float))
      scalar = c_scalar(value, 0)
    type is (real(c_double))
      scalar = c_scalar(value, 0)
    type is (complex(c_float_complex))
      scalar = c_scalar(real(value), aimag(value))
    type is (complex(c_double_complex))
      scalar = c_scalar(real(value), aimag(value))
    class default
      select type (value)
      type is (real(wide))
        scalar = c_scalar(real(value, c_double), 0)
      type is (complex(wide))
        scalar = c_scalar(real(value, c_double), real(aimag(value), c_double))
      class default
        is_number = .false.
        call refuse(call_name//": alpha and beta must be integers, or in single or double precision", stat)
      end select
    end select
  end function

  function listed(numbers) result(text)
    integer(c_size_t), intent(in) :: numbers(:)
    character(:), allocatable :: text
    character(22*size(numbers)) :: line
    if (size(numbers) > 0) write (line, "(*(i0, :, ', '))") numbers
    text = "("//trim(line)//")"
  end function

  function from_c(text) result(string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(text, letters, [strlen(text)])
    allocate (character(size(letters)) :: string)
    if (size(letters) > 0) string = transfer(letters, string)
  end function

  type(c_ptr) function on(stream)
    type(clstream_stream), intent(in), optional :: stream
    on = c_null_ptr
    if (present(stream)) on = stream%handle
  end function

  type(c_ptr) function of(device)
    type(clstream_device), intent(in), optional :: device
    of = c_null_ptr
    if (present(device)) of = device%handle
  end function

  integer(c_int) function or_none(flags)
    integer, intent(in), optional :: flags
    or_none = 0
    if (present(flags)) or_none = narrow(flags)
  end function

  ! Pointer arithmetic, which Fortran lacks.
  type(c_ptr) function clstream_offset(memory, bytes)
    type(c_ptr), intent(in) :: memory
    integer(c_size_t), intent(in) :: bytes
    clstream_offset = transfer(transfer(memory, 0_c_intptr_t) + bytes, memory)
  end function

  function clstream_last_error() result(message)
    character(:), allocatable :: message
    message = from_c(c_last_error())
  end function

end module
