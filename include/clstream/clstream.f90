! clstream for Fortran 2018: compile this file with your program. The routines have the names of clstream.h, which
! says what they do. Streams and devices are optional, as is `stat`; without it, a failure stops with the message.
! Device memory is a type(c_ptr) here, and a typed array in arrays.f90.
!
! Programs use the module `clstream`. The two before it are not for them, and stand here so that one file is enough.

! What our modules share.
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

  ! Signatures that several C functions have.
  abstract interface
    type(c_ptr) function gives_text() bind(c)
      import
    end function
    integer(c_int) function takes_pointer(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
    integer(c_int) function copies(stream, to, from, bytes) bind(c)
      import
      type(c_ptr), value :: stream, to, from
      integer(c_size_t), value :: bytes
    end function
  end interface
  procedure(gives_text), bind(c, name="clstream_last_error") :: c_last_error
  procedure(takes_pointer), bind(c, name="clstream_stream_sync") :: c_stream_sync
  procedure(takes_pointer), bind(c, name="clstream_is_pinned_pointer") :: c_is_pinned_pointer
  procedure(copies), bind(c, name="clstream_memory_upload") :: c_memory_upload
  procedure(copies), bind(c, name="clstream_memory_download") :: c_memory_download

  interface
    integer(c_int) function c_report_error(status, message) bind(c, name="clstream_report_error")
      import
      integer(c_int), value :: status
      character(kind=c_char) :: message(*)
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

  ! A byte, since compilers differ in how they pass a character by value.
  integer(c_signed_char) function letter(op)
    character, intent(in) :: op
    letter = transfer(op, letter)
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

! How our modules hand a program's arrays to C.
!
! No compiler is trusted to pack an array. gfortran does not pack an `associate` name, and for a pointer to a component
! of an array even is_contiguous is wrong. Only the descriptor that a C function receives is always right. So every
! host array is a dummy of assumed rank, without `contiguous`, and is packed here by that descriptor.
module clstream_host_arrays
  use clstream_binding
  implicit none
  private
  public :: shape_on_host, pack_array, unpack_array, upload_array, download_array, is_of_type

  ! CFI_dim_t and CFI_cdesc_t, as gfortran and flang lay them out. The standard fixes only the first three members.
  type, bind(c) :: c_dimension
    integer(c_intptr_t) :: lower_bound = 0, extent = 0, step_bytes = 0
  end type
  type, bind(c) :: c_descriptor
    type(c_ptr) :: first = c_null_ptr
    integer(c_size_t) :: element_bytes = 0
    integer(c_int) :: version = 0
    integer(c_int8_t) :: rank = 0, type_and_attribute(2) = 0, rest = 0
    type(c_dimension) :: dimensions(most_dimensions)
  end type

  ! A variable of this type must be a target.
  type, public :: packed_array
    type(c_ptr) :: memory = c_null_ptr  ! the array itself if that is contiguous, and else the copy
    integer(c_size_t) :: bytes = 0      ! negative for an array of assumed size
    type(c_descriptor), private :: array
    integer(c_int8_t), allocatable, private :: copy(:)
  end type

  interface
    type(c_ptr) function copy_descriptor(to, array, bytes) bind(c, name="memcpy")
      import
      type(c_descriptor), intent(inout) :: to
      type(*), intent(in) :: array(..)
      integer(c_size_t), value :: bytes
    end function
    type(c_ptr) function memmove(to, from, bytes) bind(c, name="memmove")
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end function
  end interface

contains

  ! gfortran gives an array with the bounds 5:2 the extent -2. Only a last one of -1, for an assumed size, may stay.
  function shape_on_host(array) result(extents)
    type(*), intent(in) :: array(..)
    integer(c_size_t), allocatable :: extents(:)
    integer :: d
    allocate (extents(rank(array)))
    extents(:) = shape(array, c_size_t)
    where (extents /= -1 .or. [(d < rank(array), d=1, rank(array))]) extents = max(extents, 0_c_size_t)
  end function

  type(c_descriptor) function descriptor_of(array) result(descriptor)
    type(*), intent(in), target :: array(..)
    type(c_ptr) :: ignored
    ignored = copy_descriptor(descriptor, array, &
      c_sizeof(descriptor) - (most_dimensions - rank(array))*c_sizeof(c_dimension()))
  end function

  logical function descriptors_are_understood()
    integer(c_int16_t), target, save :: known(5, 7) = 0
    type(c_descriptor) :: descriptor
    descriptor = descriptor_of(known(::3, ::2))
    descriptors_are_understood = descriptor%rank == 2 .and. all(descriptor%dimensions(:2)%extent == [2, 4]) .and. &
      all(descriptor%dimensions(:2)%step_bytes == [6, 20])
  end function

  ! Whether an array has the type and kind of a specimen. It is false where that cannot be told.
  logical function is_of_type(array, specimen)
    type(*), intent(in), target :: array(..), specimen(..)
    type(c_descriptor) :: one, other
    one = descriptor_of(array)
    other = descriptor_of(specimen)
    is_of_type = descriptors_are_understood()
    is_of_type = is_of_type .and. one%element_bytes == other%element_bytes .and. &
      all(one%type_and_attribute == other%type_and_attribute)
  end function

  ! How many of the first dimensions make one piece without gaps.
  pure integer function contiguous_dimensions(array) result(count)
    type(c_descriptor), intent(in) :: array
    integer(c_intptr_t) :: bytes
    bytes = array%element_bytes
    do count = 0, array%rank - 1
      associate (next => array%dimensions(count + 1))
        if (next%extent /= 1 .and. next%step_bytes /= bytes) return
        bytes = bytes*next%extent
      end associate
    end do
  end function

  subroutine pack_array(array, packed)
    type(*), intent(in), target :: array(..)
    type(packed_array), intent(out), target :: packed
    call find_room(array, packed)
    if (allocated(packed%copy)) call move_pieces(packed, into_copy=.true.)
  end subroutine

  ! After C has written the memory.
  subroutine unpack_array(packed)
    type(packed_array), intent(in), target :: packed
    if (allocated(packed%copy)) call move_pieces(packed, into_copy=.false.)
  end subroutine

  subroutine find_room(array, packed)
    type(*), intent(in), target :: array(..)
    type(packed_array), intent(out), target :: packed
    packed%array = descriptor_of(array)
    packed%memory = packed%array%first
    packed%bytes = packed%array%element_bytes*product(shape_on_host(array))
    if (packed%bytes <= 0) return
    if (.not. descriptors_are_understood()) then
      if (.not. is_contiguous(array)) error stop "clstream: with this compiler, arrays on the host must be contiguous"
    else if (contiguous_dimensions(packed%array) < rank(array)) then
      allocate (packed%copy(packed%bytes))
      packed%memory = c_loc(packed%copy)
    end if
  end subroutine

  subroutine move_pieces(packed, into_copy)
    type(packed_array), intent(in), target :: packed
    logical, intent(in) :: into_copy
    integer(c_intptr_t) :: indices(most_dimensions), piece_bytes, in_array, in_copy
    type(c_ptr) :: piece, ignored
    integer :: whole, d
    associate (dimensions => packed%array%dimensions)
      whole = contiguous_dimensions(packed%array)
      piece_bytes = packed%array%element_bytes*product(packed%array%dimensions(:whole)%extent)
      indices = 0
      in_array = 0
      do in_copy = 0, packed%bytes - 1, piece_bytes
        piece = clstream_offset(packed%array%first, in_array)
        if (into_copy) ignored = memmove(clstream_offset(packed%memory, in_copy), piece, piece_bytes)
        if (.not. into_copy) ignored = memmove(piece, clstream_offset(packed%memory, in_copy), piece_bytes)
        do d = whole + 1, packed%array%rank
          indices(d) = indices(d) + 1
          in_array = in_array + dimensions(d)%step_bytes
          if (indices(d) < dimensions(d)%extent) exit
          in_array = in_array - indices(d)*dimensions(d)%step_bytes
          indices(d) = 0
        end do
      end do
    end associate
  end subroutine

  ! A copy is not pinned, so its upload waits anyway. If the array is, a queued download may yet be writing it.
  subroutine upload_array(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    type(*), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(packed_array), target :: packed
    integer(c_int) :: status
    status = clstream_ok
    call find_room(from, packed)
    if (allocated(packed%copy)) then
      if (c_is_pinned_pointer(packed%array%first) /= 0) status = c_stream_sync(on(stream))
      call move_pieces(packed, into_copy=.true.)
    end if
    if (status == clstream_ok) status = c_memory_upload(on(stream), to, packed%memory, packed%bytes)
    call conclude(status, stat)
  end subroutine

  subroutine download_array(to, from, stream, stat)
    type(*), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(packed_array), target :: packed
    integer(c_int) :: status
    call find_room(to, packed)
    status = c_memory_download(on(stream), packed%memory, from, packed%bytes)
    if (status == clstream_ok) call unpack_array(packed)
    call conclude(status, stat)
  end subroutine

end module

module clstream
  use clstream_binding
  use clstream_host_arrays
  implicit none
  private
  public :: c_ptr, c_null_ptr, c_size_t, clstream_device, clstream_stream
  public :: clstream_ok, clstream_invalid_argument, clstream_invalid_setting, clstream_no_device, &
    clstream_unsupported, clstream_out_of_memory, clstream_build_failed, clstream_driver_error, clstream_device_lost, &
    clstream_internal_error

  integer, parameter, public :: clstream_stream_low_priority = 1, clstream_stream_high_priority = 2, &
    clstream_stream_timed = 4
  integer, parameter, public :: clstream_float = 1, clstream_double = 2, clstream_complex_float = 3, &
    clstream_complex_double = 4
  ! Types of an array, beside those.
  integer, parameter, public :: clstream_byte = -1, clstream_int16 = -2, clstream_int32 = -4, clstream_int64 = -8
  integer, parameter, public :: clstream_batch_b_transposed = 1, clstream_batch_one_based = 2

  type, bind(c), public :: clstream_event
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, bind(c), public :: clstream_program
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, bind(c), public :: clstream_kernel
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: clstream_device_info
    character(:), allocatable :: name, vendor, platform, driver
    integer(c_size_t) :: memory_bytes
    integer :: index, compute_units
    logical :: is_gpu, has_fp64
  end type

  type, bind(c), public :: clstream_offsets
    integer(c_int) :: a, b, c
  end type
  type, bind(c), public :: clstream_task
    integer(c_int) :: m, n, k, a, b, c
  end type

  type, bind(c), public :: clstream_argument
    integer(c_int) :: kind
    integer(c_size_t) :: bytes
    type(c_ptr) :: pointer
    integer(c_long_long) :: integer
    real(c_double) :: real
  end type

  type, bind(c) :: c_device_info
    type(c_ptr) :: name, vendor, platform, driver
    integer(c_size_t) :: memory_bytes
    integer(c_int) :: index, compute_units, is_gpu, has_fp64
  end type
  type, bind(c) :: c_grid
    integer(c_size_t) :: items(3) = 0, group(3) = 0
  end type

  abstract interface
    subroutine clstream_host_routine(data) bind(c)
      import
      type(c_ptr), value :: data
    end subroutine
  end interface
  public :: clstream_host_routine, clstream_stream_query, clstream_stream_call, clstream_host_pin, &
    clstream_host_unpin, clstream_memory_upload_2d, clstream_memory_download_2d, clstream_memory_copy_2d

  ! A kernel argument from a device pointer or a number.
  ! There are also clstream_argument_array, _bytes, _local and _typed.
  interface clstream_arg
    type(clstream_argument) function c_argument_pointer(x) bind(c, name="clstream_argument_pointer")
      import
      type(c_ptr), value :: x
    end function
    type(clstream_argument) function c_argument_int(x) bind(c, name="clstream_argument_int")
      import
      integer(c_int), value :: x
    end function
    type(clstream_argument) function c_argument_long(x) bind(c, name="clstream_argument_long")
      import
      integer(c_long_long), value :: x
    end function
    type(clstream_argument) function c_argument_float(x) bind(c, name="clstream_argument_float")
      import
      real(c_float), value :: x
    end function
    type(clstream_argument) function c_argument_double(x) bind(c, name="clstream_argument_double")
      import
      real(c_double), value :: x
    end function
  end interface

  ! Host memory is a scalar or an array of any rank, or a type(c_ptr) and a number of bytes.
  interface clstream_memory_upload
    module procedure upload_bytes, upload_i4, upload_i8, upload_r4, upload_r8, upload_c4, upload_c8
  end interface
  interface clstream_memory_download
    module procedure download_bytes, download_i4, download_i8, download_r4, download_r8, download_c4, download_c8
  end interface
  ! The entries are an array on the host, or a device pointer and their number. With `within`, the numbers of
  ! elements of a, b and c, this and clstream_batch_multiply_mixed are C's calls of that name.
  interface clstream_batch_multiply
    module procedure multiply_host_entries, multiply_device_entries
  end interface
  ! The items are one number, or an array with one for each dimension, and likewise the group.
  interface clstream_kernel_launch
    module procedure launch_1d, launch_nd
  end interface

  public :: clstream_arg, clstream_argument_bytes, clstream_argument_local, clstream_offset, clstream_last_error, &
    clstream_status_name, clstream_version, clstream_device_count, clstream_device_get, clstream_device_set_default, &
    clstream_device_describe, clstream_device_memory, clstream_device_sync, clstream_stream_create, &
    clstream_stream_destroy, clstream_stream_sync, clstream_stream_wait, clstream_event_create, &
    clstream_event_destroy, clstream_event_record, clstream_event_query, clstream_event_sync, &
    clstream_event_elapsed, clstream_memory_allocate, clstream_memory_free, clstream_pinned_allocate, &
    clstream_pinned_free, clstream_memory_upload, clstream_memory_download, clstream_memory_copy, &
    clstream_memory_fill, clstream_program_from_source, clstream_program_from_file, clstream_program_kernel, &
    clstream_kernel_launch, clstream_batch_multiply, clstream_batch_multiply_mixed, clstream_batch_family, &
    clstream_compiler_sync, clstream_blocks_transpose, clstream_blocks_squared_norms, clstream_reproducible_set, &
    clstream_reproducible_get, clstream_argument_array, clstream_argument_typed

  abstract interface
    integer(c_int) function takes_pointers(one, other) bind(c)
      import
      type(c_ptr), value :: one, other
    end function
    integer(c_int) function gives_int(answer) bind(c)
      import
      integer(c_int) :: answer
    end function
    integer(c_int) function queries(handle, answer) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int) :: answer
    end function
    integer(c_int) function allocates(device, bytes, memory) bind(c)
      import
      type(c_ptr), value :: device
      integer(c_size_t), value :: bytes
      type(c_ptr) :: memory
    end function
    integer(c_int) function copies_2d(stream, to, to_pitch, from, from_pitch, width, count) bind(c)
      import
      type(c_ptr), value :: stream, to, from
      integer(c_size_t), value :: to_pitch, from_pitch, width, count
    end function
    integer(c_int) function builds(device, text, defines, folders, program) bind(c)
      import
      type(c_ptr), value :: device
      character(kind=c_char) :: text(*)
      type(c_ptr) :: defines(*), folders(*), program
    end function
  end interface
  procedure(gives_text), bind(c, name="clstream_version") :: c_version
  procedure(takes_pointer), bind(c, name="clstream_device_set_default") :: c_device_set_default
  procedure(takes_pointer), bind(c, name="clstream_device_sync") :: c_device_sync
  procedure(takes_pointer), bind(c, name="clstream_stream_destroy") :: c_stream_destroy
  procedure(takes_pointer), bind(c, name="clstream_event_destroy") :: c_event_destroy
  procedure(takes_pointer), bind(c, name="clstream_event_sync") :: c_event_sync
  procedure(takes_pointer), bind(c, name="clstream_memory_free") :: c_memory_free
  procedure(takes_pointer), bind(c, name="clstream_pinned_free") :: c_pinned_free
  procedure(takes_pointer), bind(c, name="clstream_host_unpin") :: c_host_unpin
  procedure(takes_pointers), bind(c, name="clstream_stream_wait") :: c_stream_wait
  procedure(takes_pointers), bind(c, name="clstream_event_record") :: c_event_record
  procedure(gives_int), bind(c, name="clstream_reproducible_get") :: c_reproducible_get
  procedure(gives_int), bind(c, name="clstream_device_count") :: c_device_count
  procedure(queries), bind(c, name="clstream_stream_query") :: c_stream_query
  procedure(queries), bind(c, name="clstream_event_query") :: c_event_query
  procedure(allocates), bind(c, name="clstream_memory_allocate") :: c_memory_allocate
  procedure(allocates), bind(c, name="clstream_pinned_allocate") :: c_pinned_allocate
  procedure(copies), bind(c, name="clstream_memory_copy") :: c_memory_copy
  procedure(copies_2d), bind(c, name="clstream_memory_upload_2d") :: c_memory_upload_2d
  procedure(copies_2d), bind(c, name="clstream_memory_download_2d") :: c_memory_download_2d
  procedure(copies_2d), bind(c, name="clstream_memory_copy_2d") :: c_memory_copy_2d
  procedure(builds), bind(c, name="clstream_program_from_source") :: c_program_from_source
  procedure(builds), bind(c, name="clstream_program_from_file") :: c_program_from_file

  interface
    type(clstream_argument) function clstream_argument_bytes(value, bytes) bind(c, name="clstream_argument_bytes")
      import
      type(c_ptr), value :: value
      integer(c_size_t), value :: bytes
    end function
    type(clstream_argument) function clstream_argument_local(bytes) bind(c, name="clstream_argument_local")
      import
      integer(c_size_t), value :: bytes
    end function
    type(clstream_argument) function c_argument_array(memory, type) bind(c, name="clstream_argument_array")
      import
      type(c_ptr), value :: memory
      integer(c_int), value :: type
    end function
    type(clstream_argument) function c_argument_typed(memory, type, element_bytes) &
      bind(c, name="clstream_argument_typed")
      import
      type(clstream_argument), value :: memory
      integer(c_int), value :: type, element_bytes
    end function
    type(c_ptr) function c_status_name(status) bind(c, name="clstream_status_name")
      import
      integer(c_int), value :: status
    end function
    integer(c_int) function c_reproducible_set(wanted) bind(c, name="clstream_reproducible_set")
      import
      integer(c_int), value :: wanted
    end function
    integer(c_int) function c_device_get(index, device) bind(c, name="clstream_device_get")
      import
      integer(c_int), value :: index
      type(c_ptr) :: device
    end function
    integer(c_int) function c_device_describe(device, info) bind(c, name="clstream_device_describe")
      import
      type(c_ptr), value :: device
      type(c_ptr) :: info
    end function
    integer(c_int) function c_device_memory(device, free, total) bind(c, name="clstream_device_memory")
      import
      type(c_ptr), value :: device
      integer(c_size_t) :: free, total
    end function
    integer(c_int) function c_stream_create(device, name, flags, stream) bind(c, name="clstream_stream_create")
      import
      type(c_ptr), value :: device
      character(kind=c_char) :: name(*)
      integer(c_int), value :: flags
      type(c_ptr) :: stream
    end function
    integer(c_int) function c_event_create(event) bind(c, name="clstream_event_create")
      import
      type(c_ptr) :: event
    end function
    integer(c_int) function c_event_elapsed(start, finish, seconds) bind(c, name="clstream_event_elapsed")
      import
      type(c_ptr), value :: start, finish
      real(c_double) :: seconds
    end function
    integer(c_int) function c_stream_call(stream, routine, data) bind(c, name="clstream_stream_call")
      import
      type(c_ptr), value :: stream, data
      type(c_funptr), value :: routine
    end function
    integer(c_int) function c_stream_call_and_release(stream, routine, data, release) &
      bind(c, name="clstream_stream_call_and_release")
      import
      type(c_ptr), value :: stream, data
      type(c_funptr), value :: routine, release
    end function
    integer(c_int) function c_host_pin(device, memory, bytes) bind(c, name="clstream_host_pin")
      import
      type(c_ptr), value :: device, memory
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_memory_fill(stream, to, byte, bytes) bind(c, name="clstream_memory_fill")
      import
      type(c_ptr), value :: stream, to
      integer(c_int), value :: byte
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_program_kernel(program, name, kernel) bind(c, name="clstream_program_kernel")
      import
      type(c_ptr), value :: program
      character(kind=c_char) :: name(*)
      type(c_ptr) :: kernel
    end function
    integer(c_int) function c_kernel_launch(stream, kernel, grid, arguments, count) bind(c, &
      name="clstream_kernel_launch")
      import
      type(c_ptr), value :: stream, kernel, arguments
      type(c_grid), value :: grid
      integer(c_int), value :: count
    end function
    integer(c_int) function c_batch_multiply(stream, type, flags, m, n, k, alpha_real, alpha_imag, a, b, c, entries, &
      count) bind(c, name="clstream_batch_multiply")
      import
      type(c_ptr), value :: stream, a, b, c, entries
      integer(c_int), value :: type, flags, m, n, k, count
      real(c_double), value :: alpha_real, alpha_imag
    end function
    integer(c_int) function c_batch_multiply_within(stream, type, flags, m, n, k, alpha_real, alpha_imag, a, b, c, &
      entries, count, sizes) bind(c, name="clstream_batch_multiply_within")
      import
      type(c_ptr), value :: stream, a, b, c, entries
      integer(c_int), value :: type, flags, m, n, k, count
      real(c_double), value :: alpha_real, alpha_imag
      integer(c_size_t), intent(in) :: sizes(3)
    end function
    integer(c_int) function c_batch_multiply_mixed(stream, type, flags, alpha_real, alpha_imag, a, b, c, tasks, count) &
      bind(c, name="clstream_batch_multiply_mixed")
      import
      type(c_ptr), value :: stream, a, b, c, tasks
      integer(c_int), value :: type, flags, count
      real(c_double), value :: alpha_real, alpha_imag
    end function
    integer(c_int) function c_batch_multiply_mixed_within(stream, type, flags, alpha_real, alpha_imag, a, b, c, tasks, &
      count, sizes) bind(c, name="clstream_batch_multiply_mixed_within")
      import
      type(c_ptr), value :: stream, a, b, c, tasks
      integer(c_int), value :: type, flags, count
      real(c_double), value :: alpha_real, alpha_imag
      integer(c_size_t), intent(in) :: sizes(3)
    end function
    integer(c_int) function c_batch_family(device, type, name) bind(c, name="clstream_batch_family")
      import
      type(c_ptr), value :: device
      integer(c_int), value :: type
      type(c_ptr) :: name
    end function
    integer(c_int) function c_compiler_sync() bind(c, name="clstream_compiler_sync")
      import
    end function
    integer(c_int) function c_blocks_transpose(stream, type, m, n, data, offsets, count) bind(c, &
      name="clstream_blocks_transpose")
      import
      type(c_ptr), value :: stream, data, offsets
      integer(c_int), value :: type, m, n, count
    end function
    integer(c_int) function c_blocks_squared_norms(stream, type, data, offsets, sizes, count, norms) bind(c, &
      name="clstream_blocks_squared_norms")
      import
      type(c_ptr), value :: stream, data, offsets, sizes, norms
      integer(c_int), value :: type, count
    end function
  end interface

contains

  ! Null-terminated texts, and a null-terminated list of pointers to them.
  subroutine to_c_list(strings, texts, list)
    character(*), intent(in), optional :: strings(:)
    character(kind=c_char), allocatable, target, intent(out) :: texts(:, :)
    type(c_ptr), allocatable, intent(out) :: list(:)
    integer :: i
    list = [c_null_ptr]
    if (.not. present(strings)) return
    allocate (texts(len(strings) + 1, size(strings)), source=c_null_char)
    do i = 1, size(strings)
      texts(:len_trim(strings(i)), i) = transfer(trim(strings(i)), c_null_char, len_trim(strings(i)))
    end do
    list = [(c_loc(texts(1, i)), i=1, size(strings)), c_null_ptr]
  end subroutine

  type(clstream_argument) function clstream_argument_array(memory, type)
    type(c_ptr), intent(in) :: memory
    integer, intent(in) :: type
    clstream_argument_array = c_argument_array(memory, narrow(type))
  end function

  type(clstream_argument) function clstream_argument_typed(memory, type, element_bytes)
    type(clstream_argument), intent(in) :: memory
    integer, intent(in) :: type, element_bytes
    clstream_argument_typed = c_argument_typed(memory, narrow(type), narrow(element_bytes))
  end function

  function clstream_status_name(status) result(name)
    integer, intent(in) :: status
    character(:), allocatable :: name
    name = from_c(c_status_name(narrow(status)))
  end function

  function clstream_version() result(version)
    character(:), allocatable :: version
    version = from_c(c_version())
  end function

  subroutine clstream_reproducible_set(wanted, stat)
    logical, intent(in) :: wanted
    integer, intent(out), optional :: stat
    call conclude(c_reproducible_set(merge(1_c_int, 0_c_int, wanted)), stat)
  end subroutine

  subroutine clstream_reproducible_get(is_on, stat)
    logical, intent(out) :: is_on
    integer, intent(out), optional :: stat
    integer(c_int) :: answer
    answer = 0
    call conclude(c_reproducible_get(answer), stat)
    is_on = answer /= 0
  end subroutine

  subroutine clstream_device_count(count, stat)
    integer, intent(out) :: count
    integer, intent(out), optional :: stat
    integer(c_int) :: answer
    answer = 0
    call conclude(c_device_count(answer), stat)
    count = answer
  end subroutine

  subroutine clstream_device_get(index, device, stat)
    integer, intent(in) :: index
    type(clstream_device), intent(out) :: device
    integer, intent(out), optional :: stat
    call conclude(c_device_get(narrow(index), device%handle), stat)
  end subroutine

  subroutine clstream_device_set_default(device, stat)
    type(clstream_device), intent(in) :: device
    integer, intent(out), optional :: stat
    call conclude(c_device_set_default(device%handle), stat)
  end subroutine

  subroutine clstream_device_describe(info, device, stat)
    type(clstream_device_info), intent(out) :: info
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    type(c_ptr) :: address
    type(c_device_info), pointer :: c
    address = c_null_ptr
    call conclude(c_device_describe(of(device), address), stat)
    if (.not. c_associated(address)) return
    call c_f_pointer(address, c)
    info%name = from_c(c%name)
    info%vendor = from_c(c%vendor)
    info%platform = from_c(c%platform)
    info%driver = from_c(c%driver)
    info%memory_bytes = c%memory_bytes
    info%index = c%index
    info%compute_units = c%compute_units
    info%is_gpu = c%is_gpu /= 0
    info%has_fp64 = c%has_fp64 /= 0
  end subroutine

  subroutine clstream_device_memory(free_bytes, total_bytes, device, stat)
    integer(c_size_t), intent(out) :: free_bytes, total_bytes
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call conclude(c_device_memory(of(device), free_bytes, total_bytes), stat)
  end subroutine

  subroutine clstream_device_sync(device, stat)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call conclude(c_device_sync(of(device)), stat)
  end subroutine

  subroutine clstream_stream_create(stream, name, flags, device, stat)
    type(clstream_stream), intent(out) :: stream
    character(*), intent(in), optional :: name
    integer, intent(in), optional :: flags
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(:), allocatable :: label
    label = c_null_char
    if (present(name)) label = trim(name)//c_null_char
    call conclude(c_stream_create(of(device), label, or_none(flags), stream%handle), stat)
  end subroutine

  subroutine clstream_stream_destroy(stream, stat)
    type(clstream_stream), intent(in) :: stream
    integer, intent(out), optional :: stat
    call conclude(c_stream_destroy(stream%handle), stat)
  end subroutine

  subroutine clstream_stream_sync(stream, stat)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_stream_sync(on(stream)), stat)
  end subroutine

  subroutine clstream_stream_wait(stream, event, stat)
    type(clstream_stream), intent(in), optional :: stream
    type(clstream_event), intent(in) :: event
    integer, intent(out), optional :: stat
    call conclude(c_stream_wait(on(stream), event%handle), stat)
  end subroutine

  subroutine clstream_event_create(event, stat)
    type(clstream_event), intent(out) :: event
    integer, intent(out), optional :: stat
    call conclude(c_event_create(event%handle), stat)
  end subroutine

  subroutine clstream_event_destroy(event, stat)
    type(clstream_event), intent(in) :: event
    integer, intent(out), optional :: stat
    call conclude(c_event_destroy(event%handle), stat)
  end subroutine

  subroutine clstream_event_record(event, stream, stat)
    type(clstream_event), intent(in) :: event
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_event_record(event%handle, on(stream)), stat)
  end subroutine

  subroutine clstream_event_query(event, done, stat)
    type(clstream_event), intent(in) :: event
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    integer(c_int) :: answer
    answer = 0
    call conclude(c_event_query(event%handle, answer), stat)
    done = answer /= 0
  end subroutine

  subroutine clstream_event_sync(event, stat)
    type(clstream_event), intent(in) :: event
    integer, intent(out), optional :: stat
    call conclude(c_event_sync(event%handle), stat)
  end subroutine

  subroutine clstream_event_elapsed(start, finish, seconds, stat)
    type(clstream_event), intent(in) :: start, finish
    real(c_double), intent(out) :: seconds
    integer, intent(out), optional :: stat
    call conclude(c_event_elapsed(start%handle, finish%handle, seconds), stat)
  end subroutine

  subroutine clstream_memory_allocate(memory, bytes, device, stat)
    type(c_ptr), intent(out) :: memory
    integer(c_size_t), intent(in) :: bytes
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call conclude(c_memory_allocate(of(device), bytes, memory), stat)
  end subroutine

  subroutine clstream_memory_free(memory, stat)
    type(c_ptr), intent(in) :: memory
    integer, intent(out), optional :: stat
    call conclude(c_memory_free(memory), stat)
  end subroutine

  subroutine clstream_pinned_allocate(memory, bytes, device, stat)
    type(c_ptr), intent(out) :: memory
    integer(c_size_t), intent(in) :: bytes
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call conclude(c_pinned_allocate(of(device), bytes, memory), stat)
  end subroutine

  subroutine clstream_pinned_free(memory, stat)
    type(c_ptr), intent(in) :: memory
    integer, intent(out), optional :: stat
    call conclude(c_pinned_free(memory), stat)
  end subroutine

  subroutine clstream_stream_query(idle, stream, stat)
    logical, intent(out) :: idle
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_int) :: answer
    answer = 0
    call conclude(c_stream_query(on(stream), answer), stat)
    idle = answer /= 0
  end subroutine

  subroutine clstream_stream_call(routine, data, stream, stat, release)
    procedure(clstream_host_routine) :: routine
    procedure(clstream_host_routine), optional :: release
    type(c_ptr), intent(in) :: data
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (present(release)) then
      call conclude(c_stream_call_and_release(on(stream), c_funloc(routine), data, c_funloc(release)), stat)
    else
      call conclude(c_stream_call(on(stream), c_funloc(routine), data), stat)
    end if
  end subroutine

  subroutine clstream_host_pin(memory, bytes, device, stat)
    type(c_ptr), intent(in) :: memory
    integer(c_size_t), intent(in) :: bytes
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    call conclude(c_host_pin(of(device), memory, bytes), stat)
  end subroutine

  subroutine clstream_host_unpin(memory, stat)
    type(c_ptr), intent(in) :: memory
    integer, intent(out), optional :: stat
    call conclude(c_host_unpin(memory), stat)
  end subroutine

  subroutine clstream_memory_upload_2d(to, to_pitch, from, from_pitch, width, count, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: to_pitch, from_pitch, width, count
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_upload_2d(on(stream), to, to_pitch, from, from_pitch, width, count), stat)
  end subroutine

  subroutine clstream_memory_download_2d(to, to_pitch, from, from_pitch, width, count, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: to_pitch, from_pitch, width, count
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_download_2d(on(stream), to, to_pitch, from, from_pitch, width, count), stat)
  end subroutine

  subroutine clstream_memory_copy_2d(to, to_pitch, from, from_pitch, width, count, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: to_pitch, from_pitch, width, count
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_copy_2d(on(stream), to, to_pitch, from, from_pitch, width, count), stat)
  end subroutine

  subroutine clstream_memory_copy(to, from, bytes, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_copy(on(stream), to, from, bytes), stat)
  end subroutine

  subroutine clstream_memory_fill(to, byte, bytes, stream, stat)
    type(c_ptr), intent(in) :: to
    integer, intent(in) :: byte
    integer(c_size_t), intent(in) :: bytes
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_fill(on(stream), to, narrow(modulo(byte, 256)), bytes), stat)
  end subroutine

  subroutine upload_bytes(to, from, bytes, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_upload(on(stream), to, from, bytes), stat)
  end subroutine

  subroutine upload_i4(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    integer(c_int32_t), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine upload_i8(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    integer(c_int64_t), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine upload_r4(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    real(c_float), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine upload_r8(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    real(c_double), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine upload_c4(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    complex(c_float_complex), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine upload_c8(to, from, stream, stat)
    type(c_ptr), intent(in) :: to
    complex(c_double_complex), intent(in), target :: from(..)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call upload_array(to, from, stream, stat)
  end subroutine

  subroutine download_bytes(to, from, bytes, stream, stat)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call conclude(c_memory_download(on(stream), to, from, bytes), stat)
  end subroutine

  subroutine download_i4(to, from, stream, stat)
    integer(c_int32_t), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine download_i8(to, from, stream, stat)
    integer(c_int64_t), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine download_r4(to, from, stream, stat)
    real(c_float), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine download_r8(to, from, stream, stat)
    real(c_double), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine download_c4(to, from, stream, stat)
    complex(c_float_complex), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine download_c8(to, from, stream, stat)
    complex(c_double_complex), intent(inout), target :: to(..)
    type(c_ptr), intent(in) :: from
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call download_array(to, from, stream, stat)
  end subroutine

  subroutine clstream_program_from_source(program, source, defines, include_folders, device, stat)
    type(clstream_program), intent(out) :: program
    character(*), intent(in) :: source
    character(*), intent(in), optional :: defines(:), include_folders(:)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(kind=c_char), allocatable, target :: define_texts(:, :), folder_texts(:, :)
    type(c_ptr), allocatable :: define_list(:), folder_list(:)
    call to_c_list(defines, define_texts, define_list)
    call to_c_list(include_folders, folder_texts, folder_list)
    call conclude(c_program_from_source(of(device), source//c_null_char, define_list, folder_list, program%handle), &
      stat)
  end subroutine

  subroutine clstream_program_from_file(program, path, defines, include_folders, device, stat)
    type(clstream_program), intent(out) :: program
    character(*), intent(in) :: path
    character(*), intent(in), optional :: defines(:), include_folders(:)
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(kind=c_char), allocatable, target :: define_texts(:, :), folder_texts(:, :)
    type(c_ptr), allocatable :: define_list(:), folder_list(:)
    call to_c_list(defines, define_texts, define_list)
    call to_c_list(include_folders, folder_texts, folder_list)
    call conclude(c_program_from_file(of(device), trim(path)//c_null_char, define_list, folder_list, &
      program%handle), stat)
  end subroutine

  subroutine clstream_program_kernel(program, name, kernel, stat)
    type(clstream_program), intent(in) :: program
    character(*), intent(in) :: name
    type(clstream_kernel), intent(out) :: kernel
    integer, intent(out), optional :: stat
    call conclude(c_program_kernel(program%handle, trim(name)//c_null_char, kernel%handle), stat)
  end subroutine

  subroutine launch_1d(kernel, items, arguments, group, stream, stat)
    type(clstream_kernel), intent(in) :: kernel
    integer, intent(in) :: items
    type(clstream_argument), intent(in), target :: arguments(..)
    integer, intent(in), optional :: group
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call launch_nd(kernel, [items], arguments, [int(or_none(group))], stream, stat)
  end subroutine

  subroutine launch_nd(kernel, items, arguments, group, stream, stat)
    type(clstream_kernel), intent(in) :: kernel
    integer, intent(in) :: items(:)
    type(clstream_argument), intent(in), target :: arguments(..)
    integer, intent(in), optional :: group(:)
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_grid) :: grid
    type(packed_array), target :: packed
    ! Like an empty DO loop, a range without items in any dimension runs nothing. Too many dimensions get refused.
    if (all(items > 0)) grid%items = reshape(items, [3], pad=[0])
    if (present(group)) grid%group = reshape(group, [3], pad=[0])
    if (size(items) > 3) grid%items = -1
    call pack_array(arguments, packed)
    call conclude(c_kernel_launch(on(stream), kernel%handle, grid, packed%memory, narrow(size(arguments))), stat)
  end subroutine

  logical function are_three(call_name, within, stat)
    character(*), intent(in) :: call_name
    integer(c_size_t), intent(in) :: within(:)
    integer, intent(out), optional :: stat
    are_three = size(within) == 3 .and. all(within >= 0)
    if (.not. are_three) call refuse(call_name//": within is "//listed(within)//", and not three sizes", stat)
  end function

  subroutine multiply_device_entries(type, m, n, k, alpha, a, b, c, entries, count, flags, stream, stat, within)
    integer, intent(in) :: type, m, n, k, count
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a, b, c, entries
    integer, intent(in), optional :: flags
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_size_t), intent(in), optional :: within(:)
    if (.not. fit_ints("clstream_batch_multiply", [m, n, k, count], stat)) return
    if (.not. present(within)) then
      call conclude(c_batch_multiply(on(stream), narrow(type), or_none(flags), narrow(m), narrow(n), narrow(k), &
        alpha%re, alpha%im, a, b, c, entries, narrow(count)), stat)
    else if (are_three("clstream_batch_multiply", within, stat)) then
      call conclude(c_batch_multiply_within(on(stream), narrow(type), or_none(flags), narrow(m), narrow(n), narrow(k), &
        alpha%re, alpha%im, a, b, c, entries, narrow(count), [within]), stat)
    end if
  end subroutine

  subroutine multiply_host_entries(type, m, n, k, alpha, a, b, c, entries, flags, stream, stat, within)
    integer, intent(in) :: type, m, n, k
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a, b, c
    type(clstream_offsets), intent(in), target :: entries(..)
    integer, intent(in), optional :: flags
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_size_t), intent(in), optional :: within(:)
    type(packed_array), target :: list
    call pack_array(entries, list)
    call multiply_device_entries(type, m, n, k, alpha, a, b, c, list%memory, size(entries), flags, stream, stat, within)
  end subroutine

  subroutine clstream_batch_multiply_mixed(type, alpha, a, b, c, tasks, flags, stream, stat, within)
    integer, intent(in) :: type
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a, b, c
    type(clstream_task), intent(in), target :: tasks(..)
    integer, intent(in), optional :: flags
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_size_t), intent(in), optional :: within(:)
    type(packed_array), target :: list
    call pack_array(tasks, list)
    if (.not. present(within)) then
      call conclude(c_batch_multiply_mixed(on(stream), narrow(type), or_none(flags), alpha%re, alpha%im, a, b, c, &
        list%memory, narrow(size(tasks))), stat)
    else if (are_three("clstream_batch_multiply_mixed", within, stat)) then
      call conclude(c_batch_multiply_mixed_within(on(stream), narrow(type), or_none(flags), alpha%re, alpha%im, a, b, &
        c, list%memory, narrow(size(tasks)), [within]), stat)
    end if
  end subroutine

  subroutine clstream_batch_family(type, name, device, stat)
    integer, intent(in) :: type
    character(:), allocatable, intent(out) :: name
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    type(c_ptr) :: text
    text = c_null_ptr
    call conclude(c_batch_family(of(device), narrow(type), text), stat)
    if (c_associated(text)) name = from_c(text)
  end subroutine

  subroutine clstream_compiler_sync(stat)
    integer, intent(out), optional :: stat
    call conclude(c_compiler_sync(), stat)
  end subroutine

  subroutine clstream_blocks_transpose(type, m, n, data, offsets, count, stream, stat)
    integer, intent(in) :: type, m, n, count
    type(c_ptr), intent(in) :: data, offsets
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. fit_ints("clstream_blocks_transpose", [m, n, count], stat)) return
    call conclude(c_blocks_transpose(on(stream), narrow(type), narrow(m), narrow(n), data, offsets, narrow(count)), &
      stat)
  end subroutine

  subroutine clstream_blocks_squared_norms(type, data, offsets, sizes, count, norms, stream, stat)
    integer, intent(in) :: type, count
    type(c_ptr), intent(in) :: data, offsets, sizes, norms
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. fit_ints("clstream_blocks_squared_norms", [count], stat)) return
    call conclude(c_blocks_squared_norms(on(stream), narrow(type), data, offsets, sizes, narrow(count), norms), stat)
  end subroutine

end module
