! libclstream-fft for Fortran. Compile this file after arrays.f90; fft.h has the rules.
! Grids have the shape (x, y, z, count), or one dimension of that size. Coefficients have (distance, bands).
module clstream_ffts
  use clstream_binding
  use clstream_host_arrays
  use clstream, only: clstream_float, clstream_double, clstream_complex_float, clstream_complex_double
  use clstream_arrays
  implicit none
  private
  public :: clstream_fft_plan_1d, clstream_fft_plan_3d, clstream_fft_plan_sphere, clstream_fft_destroy, &
    clstream_fft_forward, clstream_fft_backward, clstream_fft_from_sphere, clstream_fft_to_sphere

  integer, parameter, public :: clstream_fft_padded = 1, clstream_fft_one_based = 2

  type, bind(c), public :: clstream_fft_layout
    integer(c_int) :: stride, distance
  end type

  ! What an array must be. For lines, extents(1) is the least size.
  type :: form
    integer :: type = 0
    integer(c_size_t) :: extents(4) = 1
    logical :: is_of_lines = .false.
  end type

  type, public :: clstream_fft_plan
    private
    type(c_ptr) :: handle = c_null_ptr
    type(form) :: signal = form(), spectrum = form()
  end type

  abstract interface
    integer(c_int) function transforms(stream, plan, from, to) bind(c)
      import
      type(c_ptr), value :: stream, plan, from, to
    end function
  end interface
  procedure(transforms), bind(c, name="clstream_fft_forward") :: c_forward
  procedure(transforms), bind(c, name="clstream_fft_backward") :: c_backward
  procedure(takes_pointer), bind(c, name="clstream_fft_destroy") :: c_destroy

  interface
    integer(c_int) function c_plan_1d(device, type, length, count, signal, spectrum, plan) bind(c, &
      name="clstream_fft_plan_1d")
      import
      type(c_ptr), value :: device
      integer(c_int), value :: type, length, count
      type(clstream_fft_layout), value :: signal, spectrum
      type(c_ptr) :: plan
    end function
    integer(c_int) function c_plan_3d(device, type, flags, sizes, count, plan) bind(c, name="clstream_fft_plan_3d")
      import
      type(c_ptr), value :: device
      integer(c_int), value :: type, flags, count
      integer(c_int), intent(in) :: sizes(3)
      type(c_ptr) :: plan
    end function
    integer(c_int) function c_plan_sphere(device, type, flags, sizes, indices, count, plan) bind(c, &
      name="clstream_fft_plan_sphere")
      import
      type(c_ptr), value :: device
      integer(c_int), value :: type, flags, count
      integer(c_int), intent(in) :: sizes(3), indices(*)
      type(c_ptr) :: plan
    end function
    integer(c_int) function c_from_sphere(stream, plan, bands, coefficients, distance, grids) bind(c, &
      name="clstream_fft_from_sphere")
      import
      type(c_ptr), value :: stream, plan, coefficients, grids
      integer(c_int), value :: bands, distance
    end function
    integer(c_int) function c_to_sphere(stream, plan, bands, grids, coefficients, distance) bind(c, &
      name="clstream_fft_to_sphere")
      import
      type(c_ptr), value :: stream, plan, grids, coefficients
      integer(c_int), value :: bands, distance
    end function
  end interface

contains

  pure integer function complex_of(type)
    integer, intent(in) :: type
    complex_of = type
    if (type == clstream_float) complex_of = clstream_complex_float
    if (type == clstream_double) complex_of = clstream_complex_double
  end function

  pure integer function spectrum_length(type, length)
    integer, intent(in) :: type, length
    spectrum_length = merge(length, length/2 + 1, type == complex_of(type))
  end function

  pure type(form) function of_lines(type, length, count, layout)
    integer, intent(in) :: type, length, count
    type(clstream_fft_layout), intent(in) :: layout
    of_lines = form(type, is_of_lines=.true.)
    of_lines%extents(1) = (length - 1_c_size_t)*layout%stride + (count - 1_c_size_t)*layout%distance + 1
    if (count == 0) of_lines%extents(1) = 0
  end function

  pure type(form) function of_extents(type, extents)
    integer, intent(in) :: type, extents(4)
    of_extents = form(type, int(extents, c_size_t))
  end function

  ! Without a layout, the sequences are the columns of a matrix.
  subroutine clstream_fft_plan_1d(plan, type, length, count, signal, spectrum, device, stat)
    type(clstream_fft_plan), intent(out) :: plan
    integer, intent(in) :: type, length, count
    type(clstream_fft_layout), intent(in), optional :: signal, spectrum
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    type(clstream_fft_layout) :: from, to
    if (.not. fit_ints("clstream_fft_plan_1d", [length, count], stat)) return
    from = clstream_fft_layout(1, narrow(length))
    to = clstream_fft_layout(1, narrow(spectrum_length(type, length)))
    plan%signal = of_extents(type, [length, count, 1, 1])
    plan%spectrum = of_extents(complex_of(type), [spectrum_length(type, length), count, 1, 1])
    if (present(signal)) from = signal
    if (present(signal)) plan%signal = of_lines(type, length, count, from)
    if (present(spectrum)) to = spectrum
    if (present(spectrum)) plan%spectrum = of_lines(complex_of(type), spectrum_length(type, length), count, to)
    call conclude(c_plan_1d(of(device), narrow(type), narrow(length), narrow(count), from, to, plan%handle), stat)
  end subroutine

  ! The elements of an array of any layout.
  function integers_of(array) result(integers)
    integer, intent(in), target :: array(..)
    integer, allocatable :: integers(:)
    integer, pointer :: elements(:)
    type(packed_array), target :: packed
    allocate (integers(max(size(array), 0)))
    if (size(integers) == 0) return
    call pack_array(array, packed)
    call c_f_pointer(packed%memory, elements, shape(integers))
    integers(:) = elements
  end function

  logical function are_sides(call_name, sizes, sides, stat)
    character(*), intent(in) :: call_name
    integer, intent(in) :: sizes(:)
    integer, intent(out) :: sides(3)
    integer, intent(out), optional :: stat
    sides = reshape(sizes, [3], pad=[0])
    are_sides = size(sizes) >= 3
    if (.not. are_sides) call refuse(call_name//": a grid has three sizes, not "//listed(int(sizes, c_size_t)), stat)
    if (are_sides) are_sides = fit_ints(call_name, sides, stat)
  end function

  subroutine clstream_fft_plan_3d(plan, type, sizes, count, flags, device, stat)
    type(clstream_fft_plan), intent(out) :: plan
    integer, intent(in) :: type
    integer, intent(in), target :: sizes(..)
    integer, intent(in), optional :: count, flags
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    integer :: sides(3), grids
    if (.not. are_sides("clstream_fft_plan_3d", integers_of(sizes), sides, stat)) return
    grids = 1
    if (present(count)) grids = count
    plan%signal = of_extents(type, [sides, grids])
    plan%spectrum = of_extents(complex_of(type), [spectrum_length(type, sides(1)), sides(2:), grids])
    if (or_none(flags) == clstream_fft_padded) plan%signal%extents(1) = 2*plan%spectrum%extents(1)
    call conclude(c_plan_3d(of(device), narrow(type), or_none(flags), narrow(sides), narrow(grids), plan%handle), stat)
  end subroutine

  subroutine clstream_fft_plan_sphere(plan, type, sizes, indices, flags, device, stat)
    type(clstream_fft_plan), intent(out) :: plan
    integer, intent(in) :: type
    integer, intent(in), target :: sizes(..), indices(..)
    integer, intent(in), optional :: flags
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    integer :: sides(3)
    if (.not. are_sides("clstream_fft_plan_sphere", integers_of(sizes), sides, stat)) return
    plan%signal = of_extents(type, [sides, 1])
    plan%spectrum = of_extents(complex_of(type), [size(indices), 1, 1, 1])
    call conclude(c_plan_sphere(of(device), narrow(type), or_none(flags), narrow(sides), narrow(integers_of(indices)), &
      narrow(size(indices)), plan%handle), stat)
  end subroutine

  subroutine clstream_fft_destroy(plan, stat)
    type(clstream_fft_plan), intent(inout) :: plan
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    status = c_destroy(plan%handle)
    if (status == clstream_ok) plan = clstream_fft_plan()
    call conclude(status, stat)
  end subroutine

  logical function fits(array, role, wanted, stat)
    type(clstream_array), intent(in) :: array
    character(*), intent(in) :: role
    type(form), intent(in) :: wanted
    integer, intent(out), optional :: stat
    fits = array%has(wanted%type, wanted%extents) .or. array%has(wanted%type, [product(wanted%extents)])
    if (wanted%is_of_lines) fits = array%type() == wanted%type .and. array%size() >= wanted%extents(1)
    if (fits) return
    if (wanted%type == 0) then
      call refuse("clstream_fft: the plan has not been made", stat)
    else
      call refuse("clstream_fft: the plan needs the "//role//" to be "//clstream_type_name(wanted%type)// &
        listed(wanted%extents)//", but got "//array%describe(), stat)
    end if
  end function

  ! In place, one array is both. It has the form of the signal, and room for the spectrum.
  logical function both_fit(plan, signal, spectrum, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: signal, spectrum
    integer, intent(out), optional :: stat
    integer(c_size_t) :: needed
    both_fit = fits(signal, "signal", plan%signal, stat)
    if (.not. both_fit) return
    if (c_associated(signal%pointer(), spectrum%pointer())) then
      needed = product(plan%spectrum%extents)*merge(1, 2, plan%signal%type == plan%spectrum%type)
      both_fit = signal%size() >= needed
      if (.not. both_fit) call refuse("clstream_fft: in place, the array needs "//listed([needed])// &
        " elements for the spectrum, but is "//signal%describe(), stat)
    else
      both_fit = fits(spectrum, "spectrum", plan%spectrum, stat)
    end if
  end function

  subroutine clstream_fft_forward(plan, signal, spectrum, stream, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: signal, spectrum
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. both_fit(plan, signal, spectrum, stat)) return
    call conclude(c_forward(on(stream), plan%handle, signal%pointer(), spectrum%pointer()), stat)
  end subroutine

  subroutine clstream_fft_backward(plan, spectrum, signal, stream, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: spectrum, signal
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. both_fit(plan, signal, spectrum, stat)) return
    call conclude(c_backward(on(stream), plan%handle, spectrum%pointer(), signal%pointer()), stat)
  end subroutine

  logical function bands_fit(plan, coefficients, grids, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: coefficients, grids
    integer, intent(out), optional :: stat
    type(form) :: wanted
    wanted = plan%spectrum
    wanted%extents(1) = min(max(wanted%extents(1), coefficients%size(1)), int(huge(0_c_int), c_size_t))
    wanted%extents(2) = min(coefficients%size(2), int(huge(0_c_int), c_size_t))
    bands_fit = fits(coefficients, "coefficients", wanted, stat)
    wanted = form(plan%signal%type, [plan%signal%extents(:3), wanted%extents(2)])
    if (bands_fit) bands_fit = fits(grids, "grids", wanted, stat)
  end function

  subroutine clstream_fft_from_sphere(plan, coefficients, grids, stream, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: coefficients, grids
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. bands_fit(plan, coefficients, grids, stat)) return
    call conclude(c_from_sphere(on(stream), plan%handle, int(coefficients%size(2), c_int), coefficients%pointer(), &
      int(coefficients%size(1), c_int), grids%pointer()), stat)
  end subroutine

  subroutine clstream_fft_to_sphere(plan, grids, coefficients, stream, stat)
    type(clstream_fft_plan), intent(in) :: plan
    type(clstream_array), intent(in) :: grids, coefficients
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (.not. bands_fit(plan, coefficients, grids, stat)) return
    call conclude(c_to_sphere(on(stream), plan%handle, int(coefficients%size(2), c_int), grids%pointer(), &
      coefficients%pointer(), int(coefficients%size(1), c_int)), stat)
  end subroutine

end module
