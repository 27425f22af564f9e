! How our modules hand a program's arrays to C. It is not for programs, and clstream.f90 includes it.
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
    integer(c_int) function c_is_pinned_pointer(memory) bind(c, name="clstream_is_pinned_pointer")
      import
      type(c_ptr), value :: memory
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
