! Device arrays that know their type and shape. Compile this file after clstream.f90, whose rules hold.
module clstream_arrays
  use clstream_binding
  use clstream_host_arrays
  use clstream
  implicit none
  private
  public :: clstream_arg, clstream_type_name, clstream_int32, clstream_int64

  integer, parameter :: types(*) = [clstream_int32, clstream_int64, clstream_float, clstream_double, &
    clstream_complex_float, clstream_complex_double]
  integer, parameter :: type_bytes(*) = [4, 8, 4, 8, 8, 16]
  character(*), parameter :: type_names(*) = [character(14) :: "int32", "int64", "float", "double", "complex float", &
    "complex double"]

  ! Like a pointer, it is not freed when it goes out of scope, and assigning it copies no elements.
  type, public :: clstream_array
    private
    type(c_ptr) :: memory = c_null_ptr
    integer :: element = 0
    integer :: dimensions = 1
    integer(c_size_t) :: extents(most_dimensions) = 0
    logical :: is_owner = .false.
  contains
    ! allocate(type, shape) leaves the elements undefined. allocate_from(host) takes all three from an ordinary array.
    generic :: allocate => allocate_short, allocate_long
    generic :: allocate_from => from_i4, from_i8, from_r4, from_r8, from_c4, from_c8
    procedure :: free => free_array
    ! Both sides of a copy have one type and shape, apart from extents of 1 at the end.
    generic :: upload => upload_i4, upload_i8, upload_r4, upload_r8, upload_c4, upload_c8
    generic :: download => download_i4, download_i8, download_r4, download_r8, download_c4, download_c8
    procedure :: copy_from, zero
    ! These share the elements. slice(first, last) cuts the last dimension.
    procedure :: slice, reshaped
    procedure :: type => type_of, rank => rank_of, shape => shape_of, size => size_of, pointer => pointer_to
    ! describe() gives a text such as "double(3, 4)", and has(type, shape) compares as a copy does.
    procedure :: describe, has
    procedure, private :: allocate_short, allocate_long, from_i4, from_i8, from_r4, from_r8, from_c4, from_c8
    procedure, private :: upload_i4, upload_i8, upload_r4, upload_r8, upload_c4, upload_c8
    procedure, private :: download_i4, download_i8, download_r4, download_r8, download_c4, download_c8
  end type

  ! It stands for an array that a call does without. Like one that is not allocated it has no type, but its rank is 0.
  type(clstream_array), parameter, public :: clstream_no_array = clstream_array(dimensions=0)

  interface clstream_arg
    module procedure array_argument
  end interface

contains

  type(clstream_array) function view(memory, type, extents)
    type(c_ptr), intent(in) :: memory
    integer, intent(in) :: type
    integer(c_size_t), intent(in) :: extents(:)
    view = clstream_array(memory, type, size(extents), 1)
    view%extents(:size(extents)) = extents
  end function

  pure integer function type_of(array)
    class(clstream_array), intent(in) :: array
    type_of = array%element
  end function

  pure integer function rank_of(array)
    class(clstream_array), intent(in) :: array
    rank_of = array%dimensions
  end function

  pure function shape_of(array) result(extents)
    class(clstream_array), intent(in) :: array
    integer(c_size_t) :: extents(array%dimensions)
    extents = array%extents(:array%dimensions)
  end function

  ! Beyond the rank, an extent is 1.
  pure integer(c_size_t) function size_of(array, dim)
    class(clstream_array), intent(in) :: array
    integer, intent(in), optional :: dim
    size_of = product(array%extents)
    if (present(dim)) size_of = product(array%extents(max(dim, 1):min(dim, array%dimensions)))
  end function

  type(c_ptr) function pointer_to(array)
    class(clstream_array), intent(in) :: array
    pointer_to = array%memory
  end function

  pure integer function bytes_of_type(type)
    integer, intent(in) :: type
    bytes_of_type = sum(type_bytes, mask=types == type)
  end function

  pure integer(c_size_t) function bytes_of(array)
    class(clstream_array), intent(in) :: array
    bytes_of = array%size()*bytes_of_type(array%element)
  end function

  function clstream_type_name(type) result(name)
    integer, intent(in) :: type
    character(:), allocatable :: name
    name = "no type"
    if (any(types == type)) name = trim(type_names(findloc(types, type, 1)))
  end function

  function describe(array) result(text)
    class(clstream_array), intent(in) :: array
    character(:), allocatable :: text
    text = "not allocated"
    if (array%element /= 0) text = clstream_type_name(array%element)//listed(array%shape())
  end function

  pure logical function has(array, type, shape)
    class(clstream_array), intent(in) :: array
    integer, intent(in) :: type
    integer(c_size_t), intent(in) :: shape(:)
    has = array%element == type .and. type /= 0 .and. &
      all(array%extents == reshape(shape, [most_dimensions], pad=[1_c_size_t]))
  end function

  type(clstream_argument) function array_argument(array)
    type(clstream_array), intent(in) :: array
    array_argument = clstream_argument_array(array%memory, array%element)
    ! A null pointer would reach the kernel. An argument of no kind is refused by the launch.
    if (array%element == 0) array_argument%kind = 0
  end function

  subroutine allocate_long(array, type, shape, device, stat)
    class(clstream_array), intent(inout) :: array
    integer, intent(in) :: type
    integer(c_size_t), intent(in) :: shape(:)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    type(clstream_array) :: made
    integer :: status
    if (array%is_owner) then
      call refuse("allocate: the array is already "//array%describe()//", so free it first", stat)
    else if (all(types /= type)) then
      call refuse("allocate: "//listed([int(type, c_size_t)])//" is no type of an array", stat)
    else if (size(shape) > most_dimensions .or. any(shape < 0) .or. sum(log(max(real(shape), 1.0))) > 40) then
      call refuse("allocate: no array can have the shape "//listed(shape), stat)
    else
      made = view(c_null_ptr, type, shape)
      call clstream_memory_allocate(made%memory, bytes_of(made), device, status)
      if (status == clstream_ok) call become(array, made, is_owner=.true.)
      call conclude(narrow(status), stat)
    end if
  end subroutine

  subroutine allocate_short(array, type, shape, device, stat)
    class(clstream_array), intent(inout) :: array
    integer, intent(in) :: type
    integer(c_int32_t), intent(in) :: shape(:)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_long(array, type, int(shape, c_size_t), device, stat)
  end subroutine

  subroutine become(array, other, is_owner)
    type(clstream_array), intent(out) :: array
    type(clstream_array), intent(in) :: other
    logical, intent(in) :: is_owner
    array = other
    array%is_owner = is_owner
  end subroutine

  ! The array is then ready for use on any stream.
  subroutine allocate_from_host(array, host, type, device, stat)
    class(clstream_array), intent(inout) :: array
    type(*), intent(in), target :: host(..)
    integer, intent(in) :: type
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    integer :: status, ignored
    call allocate_long(array, type, shape_on_host(host), device, status)
    if (status == clstream_ok) then
      call upload_array(array%memory, host, stat=status)
      if (status == clstream_ok) call clstream_device_sync(device, status)
      if (status /= clstream_ok) call array%free(ignored)
    end if
    call conclude(narrow(status), stat)
  end subroutine

  ! It is safe while queued work still uses the elements. An array that is not allocated succeeds.
  subroutine free_array(array, stat)
    class(clstream_array), intent(inout) :: array
    integer, intent(out), optional :: stat
    integer :: status
    if (array%element /= 0 .and. .not. array%is_owner) then
      call refuse("free: the array, "//array%describe()//", only shares another's elements", stat)
    else
      call clstream_memory_free(array%memory, status)
      if (status == clstream_ok) call become(array, clstream_array(), is_owner=.false.)
      call conclude(narrow(status), stat)
    end if
  end subroutine

  type(clstream_array) function slice(array, first, last, stat)
    class(clstream_array), intent(in) :: array
    integer, intent(in) :: first, last
    integer, intent(out), optional :: stat
    integer :: d
    d = max(array%dimensions, 1)
    if (first < 1 .or. last < first - 1 .or. last > array%extents(d)) then
      call refuse("slice: the array is "//array%describe()//", so its last dimension has no range "// &
        listed(int([first, last], c_size_t)), stat)
    else
      call become(slice, array, is_owner=.false.)
      slice%extents(d) = first - 1
      slice%memory = clstream_offset(array%memory, bytes_of(slice))
      slice%extents(d) = last - first + 1
      if (present(stat)) stat = clstream_ok
    end if
  end function

  type(clstream_array) function reshaped(array, shape, stat)
    class(clstream_array), intent(in) :: array
    integer, intent(in) :: shape(:)
    integer, intent(out), optional :: stat
    if (size(shape) > most_dimensions .or. any(shape < 0) .or. &
        abs(product(real(shape, c_double)) - real(array%size(), c_double)) > 0) then
      call refuse("reshaped: the array is "//array%describe()//", and cannot be "//listed(int(shape, c_size_t)), stat)
    else
      reshaped = view(array%memory, array%element, int(shape, c_size_t))
      if (present(stat)) stat = clstream_ok
    end if
  end function

  logical function conform(call_name, to, from, stat)
    character(*), intent(in) :: call_name
    type(clstream_array), intent(in) :: to, from
    integer, intent(out), optional :: stat
    conform = to%has(from%element, from%extents)
    if (conform) return
    call refuse(call_name//": the source is "//from%describe()//", but the destination is "//to%describe(), stat)
  end function

  subroutine upload_host(array, host, type, stream, stat)
    type(clstream_array), intent(in) :: array
    type(*), intent(in), target :: host(..)
    integer, intent(in) :: type
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. conform("upload", array, view(c_null_ptr, type, shape_on_host(host)), stat)) return
    call upload_array(array%memory, host, stream, stat)
  end subroutine

  subroutine download_host(array, host, type, stream, stat)
    type(clstream_array), intent(in) :: array
    type(*), intent(inout), target :: host(..)
    integer, intent(in) :: type
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. conform("download", view(c_null_ptr, type, shape_on_host(host)), array, stat)) return
    call download_array(host, array%memory, stream, stat)
  end subroutine

  subroutine copy_from(array, source, stream, stat)
    class(clstream_array), intent(in) :: array
    type(clstream_array), intent(in) :: source
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. conform("copy_from", array, source, stat)) return
    call clstream_memory_copy(array%memory, source%memory, bytes_of(array), stream, stat)
  end subroutine

  subroutine zero(array, stream, stat)
    class(clstream_array), intent(in) :: array
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (array%element == 0) then
      call refuse("zero: the array is not allocated", stat)
    else
      call clstream_memory_fill(array%memory, 0, bytes_of(array), stream, stat)
    end if
  end subroutine

  ! Fortran needs a routine for each type of host array.

  subroutine from_i4(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    integer(c_int32_t), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_int32, device, stat)
  end subroutine

  subroutine from_i8(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    integer(c_int64_t), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_int64, device, stat)
  end subroutine

  subroutine from_r4(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    real(c_float), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_float, device, stat)
  end subroutine

  subroutine from_r8(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    real(c_double), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_double, device, stat)
  end subroutine

  subroutine from_c4(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    complex(c_float_complex), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_complex_float, device, stat)
  end subroutine

  subroutine from_c8(array, host, device, stat)
    class(clstream_array), intent(inout) :: array
    complex(c_double_complex), intent(in), target :: host(..)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call allocate_from_host(array, host, clstream_complex_double, device, stat)
  end subroutine

  subroutine upload_i4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    integer(c_int32_t), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_int32, stream, stat)
  end subroutine

  subroutine upload_i8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    integer(c_int64_t), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_int64, stream, stat)
  end subroutine

  subroutine upload_r4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    real(c_float), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_float, stream, stat)
  end subroutine

  subroutine upload_r8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    real(c_double), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_double, stream, stat)
  end subroutine

  subroutine upload_c4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    complex(c_float_complex), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_complex_float, stream, stat)
  end subroutine

  subroutine upload_c8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    complex(c_double_complex), intent(in), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_host(array, host, clstream_complex_double, stream, stat)
  end subroutine

  subroutine download_i4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    integer(c_int32_t), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_int32, stream, stat)
  end subroutine

  subroutine download_i8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    integer(c_int64_t), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_int64, stream, stat)
  end subroutine

  subroutine download_r4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    real(c_float), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_float, stream, stat)
  end subroutine

  subroutine download_r8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    real(c_double), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_double, stream, stat)
  end subroutine

  subroutine download_c4(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    complex(c_float_complex), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_complex_float, stream, stat)
  end subroutine

  subroutine download_c8(array, host, stream, stat)
    class(clstream_array), intent(in) :: array
    complex(c_double_complex), intent(inout), target :: host(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_host(array, host, clstream_complex_double, stream, stat)
  end subroutine

end module
