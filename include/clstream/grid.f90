! libclstream-grid for Fortran. Compile this file after arrays.f90; grid.h has the rules. Its counts follow from the
! shapes of the arrays here, whose indices come in the opposite order.
module clstream_grids
  use clstream_binding
  use clstream_host_arrays
  use clstream, only:  ! which tells build systems to compile that first
  implicit none
  private
  public :: clstream_grid_list_create, clstream_grid_list_destroy, clstream_grid_collocate, clstream_grid_integrate

  integer, parameter, public :: clstream_grid_one_based = 1, clstream_grid_orthorhombic = 2
  integer, parameter, public :: clstream_grid_ab = 100, clstream_grid_dadb = 200, clstream_grid_adb_dab = 301, &
    clstream_grid_ardb_darb = 411, clstream_grid_d_ab = 501, clstream_grid_di = 601, clstream_grid_didk = 701, &
    clstream_grid_didi = 801, clstream_grid_dab = 901, clstream_grid_adb = 904, clstream_grid_core = 1001

  type, public :: clstream_grid_basis
    integer(c_int), allocatable :: min_l(:), max_l(:), primitive_counts(:), function_counts(:), first_functions(:)
    real(c_double), allocatable :: contraction(:, :), exponents(:, :)  ! (column, function) and (primitive, set)
  end type

  type, bind(c), public :: clstream_grid_level
    integer(c_int) :: period(3), size(3), shift(3) = 0, border(3) = 0
    real(c_double) :: step(3, 3), inverse_step(3, 3)  ! step(:, i) is the step along axis i
  end type

  type, public :: clstream_grid_system
    real(c_double), allocatable :: positions(:, :)
    integer(c_int), allocatable :: kinds(:)
    type(clstream_grid_basis), allocatable :: bases(:)
    integer(c_int), allocatable :: block_offsets(:)
    type(clstream_grid_level), allocatable :: levels(:)
  end type

  type, public :: clstream_grid_tasks
    integer(c_int), allocatable :: level(:), atom_a(:), atom_b(:), set_a(:), set_b(:), primitive_a(:), primitive_b(:), &
      mask(:), block(:)
    real(c_double), allocatable :: radius(:), separation(:, :)
  end type

  ! One level's points. Allocate them, or point at your own.
  type, public :: clstream_grid_points
    real(c_double), pointer, contiguous :: values(:, :, :) => null()
  end type

  type, public :: clstream_grid_list
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int) :: atom_count = 0
    type(clstream_grid_level), allocatable :: levels(:)
  end type

  type, bind(c) :: c_basis
    integer(c_int) :: set_count, function_count, max_columns, max_primitives
    type(c_ptr) :: arrays(7)
  end type
  type, bind(c) :: c_system
    integer(c_int) :: atom_count
    type(c_ptr) :: positions, kinds
    integer(c_int) :: kind_count
    type(c_ptr) :: bases
    integer(c_int) :: block_count
    type(c_ptr) :: block_offsets
    integer(c_int) :: level_count
    type(c_ptr) :: levels
  end type
  type, bind(c) :: c_tasks
    integer(c_int) :: count
    type(c_ptr) :: arrays(11)
  end type

  procedure(takes_pointer), bind(c, name="clstream_grid_list_destroy") :: c_destroy
  interface
    integer(c_int) function c_create(device, flags, system, tasks, list) bind(c, name="clstream_grid_list_create")
      import
      type(c_ptr), value :: device
      integer(c_int), value :: flags
      type(c_system), intent(in) :: system
      type(c_tasks), intent(in) :: tasks
      type(c_ptr) :: list
    end function
    integer(c_int) function c_collocate(list, func, density, elements, grids) bind(c, name="clstream_grid_collocate")
      import
      type(c_ptr), value :: list, density
      integer(c_int), value :: func
      integer(c_size_t), value :: elements
      type(c_ptr) :: grids(*)
    end function
    integer(c_int) function c_integrate(list, func, grids, density, elements, blocks, forces, virial) bind(c, &
      name="clstream_grid_integrate")
      import
      type(c_ptr), value :: list, density, blocks, forces, virial
      integer(c_int), value :: func
      type(c_ptr) :: grids(*)
      integer(c_size_t), value :: elements
    end function
  end interface

contains

  ! Another shape is noted in `problem`.
  logical function has_shape(array, name, wanted, problem)
    type(*), intent(in) :: array(..)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: wanted(:)
    character(*), intent(inout) :: problem
    has_shape = rank(array) == size(wanted)
    if (has_shape) has_shape = all(shape(array, c_size_t) == wanted)
    if (has_shape) return
    problem = name//" has the shape "//listed(shape(array, c_size_t))//", and not "//listed(int(wanted, c_size_t))
  end function

  ! Of an allocatable array, which is contiguous. One that is not allocated gives null, which C refuses if it needs it.
  type(c_ptr) function address(array, name, wanted, problem)
    type(*), intent(in), optional, target :: array(..)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: wanted(:)
    character(*), intent(inout) :: problem
    address = c_null_ptr
    if (.not. present(array)) return
    if (has_shape(array, name, wanted, problem) .and. size(array) > 0) address = c_loc(array)
  end function

  subroutine pack_if_of_shape(array, name, wanted, packed, problem)
    type(*), intent(in), target :: array(..)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: wanted(:)
    type(packed_array), intent(out), target :: packed
    character(*), intent(inout) :: problem
    if (has_shape(array, name, wanted, problem)) call pack_array(array, packed)
  end subroutine

  integer(c_int) function extent(array, dim)
    type(*), intent(in), optional :: array(..)
    integer, intent(in) :: dim
    extent = 0
    if (present(array)) extent = narrow(size(array, dim))
  end function

  type(c_basis) function basis_in_c(basis, problem) result(c)
    type(clstream_grid_basis), intent(in), target :: basis
    character(*), intent(inout) :: problem
    c = c_basis(extent(basis%min_l, 1), extent(basis%contraction, 2), extent(basis%contraction, 1), &
      extent(basis%exponents, 1), c_null_ptr)
    c%arrays(1) = address(basis%min_l, "min_l", [c%set_count], problem)
    c%arrays(2) = address(basis%max_l, "max_l", [c%set_count], problem)
    c%arrays(3) = address(basis%primitive_counts, "primitive_counts", [c%set_count], problem)
    c%arrays(4) = address(basis%function_counts, "function_counts", [c%set_count], problem)
    c%arrays(5) = address(basis%first_functions, "first_functions", [c%set_count], problem)
    c%arrays(6) = address(basis%contraction, "contraction", [c%max_columns, c%function_count], problem)
    c%arrays(7) = address(basis%exponents, "exponents", [c%max_primitives, c%set_count], problem)
  end function

  type(c_system) function system_in_c(system, bases, problem) result(c)
    type(clstream_grid_system), intent(in), target :: system
    type(c_ptr), intent(in), target :: bases(:)
    character(*), intent(inout) :: problem
    c%atom_count = extent(system%kinds, 1)
    c%kind_count = extent(bases, 1)
    c%block_count = extent(system%block_offsets, 1)
    c%level_count = extent(system%levels, 1)
    c%positions = address(system%positions, "positions", [3_c_int, c%atom_count], problem)
    c%kinds = address(system%kinds, "kinds", [c%atom_count], problem)
    c%bases = address(bases, "bases", [c%kind_count], problem)
    c%block_offsets = address(system%block_offsets, "block_offsets", [c%block_count], problem)
    c%levels = address(system%levels, "levels", [c%level_count], problem)
  end function

  type(c_tasks) function tasks_in_c(tasks, problem) result(c)
    type(clstream_grid_tasks), intent(in), target :: tasks
    character(*), intent(inout) :: problem
    c%count = max(extent(tasks%level, 1), extent(tasks%radius, 1))
    c%arrays(1) = address(tasks%level, "level", [c%count], problem)
    c%arrays(2) = address(tasks%atom_a, "atom_a", [c%count], problem)
    c%arrays(3) = address(tasks%atom_b, "atom_b", [c%count], problem)
    c%arrays(4) = address(tasks%set_a, "set_a", [c%count], problem)
    c%arrays(5) = address(tasks%set_b, "set_b", [c%count], problem)
    c%arrays(6) = address(tasks%primitive_a, "primitive_a", [c%count], problem)
    c%arrays(7) = address(tasks%primitive_b, "primitive_b", [c%count], problem)
    c%arrays(8) = address(tasks%mask, "mask", [c%count], problem)
    c%arrays(9) = address(tasks%block, "block", [c%count], problem)
    c%arrays(10) = address(tasks%radius, "radius", [c%count], problem)
    c%arrays(11) = address(tasks%separation, "separation", [3_c_int, c%count], problem)
  end function

  subroutine clstream_grid_list_create(list, system, tasks, flags, device, stat)
    type(clstream_grid_list), intent(out) :: list
    type(clstream_grid_system), intent(in), target :: system
    type(clstream_grid_tasks), intent(in), target :: tasks
    integer, intent(in), optional :: flags
    type(clstream_device), intent(in), optional :: device
    integer, intent(out), optional :: stat
    type(c_basis), allocatable, target :: bases(:)
    type(c_ptr), allocatable, target :: basis_list(:)
    type(c_system) :: plain_system
    type(c_tasks) :: plain_tasks
    character(200) :: problem
    integer :: i
    problem = ""
    allocate (bases(0))
    if (allocated(system%bases)) &
      bases = [(basis_in_c(system%bases(i), problem), i=lbound(system%bases, 1), ubound(system%bases, 1))]
    basis_list = [(c_loc(bases(i)), i=1, size(bases))]
    plain_system = system_in_c(system, basis_list, problem)
    plain_tasks = tasks_in_c(tasks, problem)
    if (problem /= "") then
      call refuse("clstream_grid_list_create: "//trim(problem), stat)
    else
      list%atom_count = plain_system%atom_count
      if (allocated(system%levels)) list%levels = [system%levels]
      call conclude(c_create(of(device), or_none(flags), plain_system, plain_tasks, list%handle), stat)
    end if
  end subroutine

  subroutine clstream_grid_list_destroy(list, stat)
    type(clstream_grid_list), intent(inout) :: list
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    status = c_destroy(list%handle)
    if (status == clstream_ok) list%handle = c_null_ptr
    call conclude(status, stat)
  end subroutine

  subroutine pack_grids(list, grids, packed, problem)
    type(clstream_grid_list), intent(in) :: list
    type(clstream_grid_points), intent(in) :: grids(:)
    type(packed_array), intent(out), target :: packed(:)
    character(*), intent(inout) :: problem
    integer :: i
    if (size(grids) /= extent(list%levels, 1)) then
      problem = "the numbers of grids and of levels differ: "// &
        listed([size(grids, kind=c_size_t), int(extent(list%levels, 1), c_size_t)])
      return
    end if
    do i = 1, size(grids)
      if (.not. associated(grids(i)%values)) cycle
      call pack_if_of_shape(grids(i)%values, "a grid", list%levels(i)%size, packed(i), problem)
    end do
  end subroutine

  subroutine clstream_grid_collocate(list, func, density, grids, stat)
    type(clstream_grid_list), intent(in) :: list
    integer, intent(in) :: func
    real(c_double), intent(in), target :: density(..)
    type(clstream_grid_points), intent(inout) :: grids(:)
    integer, intent(out), optional :: stat
    type(packed_array), target :: points(size(grids)), weights
    character(200) :: problem
    integer :: i
    problem = ""
    call pack_grids(list, grids, points, problem)
    call pack_array(density, weights)
    if (weights%bytes < 0) problem = "density has an assumed size"
    if (problem /= "") then
      call refuse("clstream_grid_collocate: "//trim(problem), stat)
      return
    end if
    call conclude(c_collocate(list%handle, narrow(func), weights%memory, size(density, kind=c_size_t), &
      [(points(i)%memory, i=1, size(grids))]), stat)
    do i = 1, size(grids)
      call unpack_array(points(i))
    end do
  end subroutine

  subroutine clstream_grid_integrate(list, func, grids, blocks, density, forces, virial, stat)
    type(clstream_grid_list), intent(in) :: list
    integer, intent(in) :: func
    type(clstream_grid_points), intent(in) :: grids(:)
    real(c_double), intent(inout), target :: blocks(..)
    real(c_double), intent(in), optional, target :: density(..)
    real(c_double), intent(inout), optional, target :: forces(..), virial(..)
    integer, intent(out), optional :: stat
    type(packed_array), target :: points(size(grids)), sums, weights, by_atom, tensor
    character(200) :: problem
    integer :: i
    problem = ""
    call pack_grids(list, grids, points, problem)
    call pack_array(blocks, sums)
    if (sums%bytes < 0) problem = "blocks has an assumed size"
    if (present(density)) call pack_if_of_shape(density, "density", narrow(shape(blocks)), weights, problem)
    if (present(forces)) call pack_if_of_shape(forces, "forces", [3_c_int, list%atom_count], by_atom, problem)
    if (present(virial)) call pack_if_of_shape(virial, "virial", narrow([3, 3]), tensor, problem)
    if (problem /= "") then
      call refuse("clstream_grid_integrate: "//trim(problem), stat)
      return
    end if
    call conclude(c_integrate(list%handle, narrow(func), [(points(i)%memory, i=1, size(grids))], weights%memory, &
      size(blocks, kind=c_size_t), sums%memory, by_atom%memory, tensor%memory), stat)
    call unpack_array(sums)
    call unpack_array(by_atom)
    call unpack_array(tensor)
  end subroutine

end module
