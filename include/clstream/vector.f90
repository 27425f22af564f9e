! Operations on vectors for Fortran. Compile this file after arrays.f90; vector.h has the rules.
!
! A vector is all elements of an array, or with a stride its first and every so-manyth. alpha and beta are any numbers,
! or a clstream_ratio. A result is an array of one element, or an ordinary variable, for which the call waits unless
! that is pinned.
module clstream_vectors
  use clstream_binding
  use clstream, only: clstream_float, clstream_double, clstream_complex_float, clstream_complex_double
  use clstream_arrays
  implicit none
  private
  public :: clstream_copy, clstream_scale, clstream_axpy, clstream_axpby, clstream_dot, clstream_sum, clstream_norm, &
    clstream_largest

  ! value * times / over, where the two are arrays of one element, of the vectors' type or real like their norm. One
  ! that is left out counts as 1, but one that is not allocated is refused.
  type, public :: clstream_ratio
    type(clstream_array) :: times = clstream_no_array, over = clstream_no_array
    complex(c_double_complex) :: value = 1
  end type

  type, bind(c) :: c_factor
    type(c_scalar) :: value = c_scalar(0, 0)
    type(c_ptr) :: times = c_null_ptr, over = c_null_ptr
  end type

  ! The vectors of one call, as the C functions take them.
  type :: pair
    integer(c_int) :: type
    integer(c_size_t) :: count
    integer(c_intptr_t) :: x_stride = 1, y_stride = 1
  end type

  abstract interface
    integer(c_int) function reduces(stream, type, count, x, x_stride, result) bind(c)
      import
      type(c_ptr), value :: stream, x, result
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride
    end function
  end interface
  procedure(reduces), bind(c, name="clstream_vector_sum") :: c_sum
  procedure(reduces), bind(c, name="clstream_vector_norm") :: c_norm

  interface
    type(c_ptr) function c_factor_element(memory, type) bind(c, name="clstream_factor_element")
      import
      type(c_ptr), value :: memory
      integer(c_int), value :: type
    end function
    integer(c_int) function c_copy(stream, type, count, x, x_stride, y, y_stride) bind(c, name="clstream_vector_copy")
      import
      type(c_ptr), value :: stream, x, y
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride, y_stride
    end function
    integer(c_int) function c_scale(stream, type, count, beta, y, y_stride) bind(c, name="clstream_vector_scale")
      import
      type(c_ptr), value :: stream, y
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: y_stride
      type(c_factor), value :: beta
    end function
    integer(c_int) function c_axpy(stream, type, count, alpha, x, x_stride, y, y_stride) &
      bind(c, name="clstream_vector_axpy")
      import
      type(c_ptr), value :: stream, x, y
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride, y_stride
      type(c_factor), value :: alpha
    end function
    integer(c_int) function c_axpby(stream, type, count, alpha, x, x_stride, beta, y, y_stride) &
      bind(c, name="clstream_vector_axpby")
      import
      type(c_ptr), value :: stream, x, y
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride, y_stride
      type(c_factor), value :: alpha, beta
    end function
    integer(c_int) function c_dot(stream, type, conjugate, count, x, x_stride, y, y_stride, result) &
      bind(c, name="clstream_vector_dot")
      import
      type(c_ptr), value :: stream, x, y, result
      integer(c_int), value :: type, conjugate
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride, y_stride
    end function
    integer(c_int) function c_largest(stream, type, count, x, x_stride, result, index) &
      bind(c, name="clstream_vector_largest")
      import
      type(c_ptr), value :: stream, x, result, index
      integer(c_int), value :: type
      integer(c_size_t), value :: count
      integer(c_intptr_t), value :: x_stride
    end function
  end interface

contains

  logical function are_vectors(call_name, x, x_stride, y, y_stride, both, stat)
    character(*), intent(in) :: call_name
    type(clstream_array), intent(in) :: x, y
    integer, intent(in), optional :: x_stride, y_stride
    type(pair), intent(out) :: both
    integer, intent(out), optional :: stat
    if (present(x_stride)) both%x_stride = x_stride
    if (present(y_stride)) both%y_stride = y_stride
    both%type = narrow(x%type())
    both%count = elements(x, both%x_stride)
    are_vectors = x%type() > 0 .and. x%type() == y%type() .and. both%count == elements(y, both%y_stride)
    if (are_vectors) return
    call refuse(call_name//": vectors must be real or complex, and of one type and length, but are "//x%describe()// &
      " and "//y%describe()//" with the strides "//listed(int([both%x_stride, both%y_stride], c_size_t)), stat)
  end function

  pure integer(c_size_t) function elements(array, stride)
    type(clstream_array), intent(in) :: array
    integer(c_intptr_t), intent(in) :: stride
    elements = (array%size() + max(stride, 1_c_intptr_t) - 1)/max(stride, 1_c_intptr_t)
  end function

  pure logical function is_element(array, type)
    type(clstream_array), intent(in) :: array
    integer, intent(in) :: type
    is_element = array%type() == type .and. array%size() == 1
  end function

  logical function is_part_of_ratio(call_name, role, array, type, place, stat) result(is_part)
    character(*), intent(in) :: call_name, role
    type(clstream_array), intent(in) :: array
    integer, intent(in) :: type
    type(c_ptr), intent(out) :: place
    integer, intent(out), optional :: stat
    place = c_null_ptr
    is_part = array%type() == 0 .and. array%rank() == 0  ! it is clstream_no_array
    if (is_part) return
    is_part = is_element(array, type) .or. is_element(array, real_type(type))
    place = c_factor_element(array%pointer(), narrow(array%type()))
    if (is_part) return
    call refuse(call_name//": a ratio needs single elements for vectors of "//clstream_type_name(type)// &
      ", but its `"//role//"` is "//array%describe(), stat)
  end function

  logical function is_factor(call_name, given, type, factor, stat)
    character(*), intent(in) :: call_name
    class(*), intent(in) :: given
    integer, intent(in) :: type
    type(c_factor), intent(out) :: factor
    integer, intent(out), optional :: stat
    select type (given)
    type is (clstream_ratio)
      factor%value = c_scalar(real(given%value), aimag(given%value))
      is_factor = is_part_of_ratio(call_name, "times", given%times, type, factor%times, stat)
      if (is_factor) is_factor = is_part_of_ratio(call_name, "over", given%over, type, factor%over, stat)
    class default
      is_factor = is_number(call_name, given, factor%value, stat)
    end select
  end function

  logical function is_result(call_name, given, type, place, stat)
    character(*), intent(in) :: call_name
    class(*), target :: given
    integer, intent(in) :: type
    type(c_ptr), intent(out) :: place
    integer, intent(out), optional :: stat
    place = c_null_ptr
    select type (given)
    type is (clstream_array)
      if (is_element(given, type)) place = given%pointer()
    type is (real(c_float))
      if (type == clstream_float) place = c_loc(given)
    type is (real(c_double))
      if (type == clstream_double) place = c_loc(given)
    type is (complex(c_float_complex))
      if (type == clstream_complex_float) place = c_loc(given)
    type is (complex(c_double_complex))
      if (type == clstream_complex_double) place = c_loc(given)
    end select
    is_result = c_associated(place)
    if (.not. is_result) call refuse(call_name//": the result must be one "//clstream_type_name(type), stat)
  end function

  pure integer function real_type(type)
    integer, intent(in) :: type
    real_type = merge(clstream_float, clstream_double, type == clstream_float .or. type == clstream_complex_float)
  end function

  ! y = x
  subroutine clstream_copy(x, y, x_stride, y_stride, stream, stat)
    type(clstream_array), intent(in) :: x, y
    integer, intent(in), optional :: x_stride, y_stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    if (.not. are_vectors("clstream_copy", x, x_stride, y, y_stride, v, stat)) return
    call conclude(c_copy(on(stream), v%type, v%count, x%pointer(), v%x_stride, y%pointer(), v%y_stride), stat)
  end subroutine

  ! y = beta y
  subroutine clstream_scale(beta, y, stride, stream, stat)
    class(*), intent(in) :: beta
    type(clstream_array), intent(in) :: y
    integer, intent(in), optional :: stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_factor) :: b
    if (.not. are_vectors("clstream_scale", y, stride, y, stride, v, stat)) return
    if (.not. is_factor("clstream_scale", beta, y%type(), b, stat)) return
    call conclude(c_scale(on(stream), v%type, v%count, b, y%pointer(), v%y_stride), stat)
  end subroutine

  ! y = alpha x + y
  subroutine clstream_axpy(alpha, x, y, x_stride, y_stride, stream, stat)
    class(*), intent(in) :: alpha
    type(clstream_array), intent(in) :: x, y
    integer, intent(in), optional :: x_stride, y_stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_factor) :: a
    if (.not. are_vectors("clstream_axpy", x, x_stride, y, y_stride, v, stat)) return
    if (.not. is_factor("clstream_axpy", alpha, y%type(), a, stat)) return
    call conclude(c_axpy(on(stream), v%type, v%count, a, x%pointer(), v%x_stride, y%pointer(), v%y_stride), stat)
  end subroutine

  ! y = alpha x + beta y
  subroutine clstream_axpby(alpha, x, beta, y, x_stride, y_stride, stream, stat)
    class(*), intent(in) :: alpha, beta
    type(clstream_array), intent(in) :: x, y
    integer, intent(in), optional :: x_stride, y_stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_factor) :: a, b
    if (.not. are_vectors("clstream_axpby", x, x_stride, y, y_stride, v, stat)) return
    if (.not. is_factor("clstream_axpby", alpha, y%type(), a, stat)) return
    if (.not. is_factor("clstream_axpby", beta, y%type(), b, stat)) return
    call conclude(c_axpby(on(stream), v%type, v%count, a, x%pointer(), v%x_stride, b, y%pointer(), v%y_stride), stat)
  end subroutine

  ! Like dot_product it conjugates x, unless told not to.
  subroutine clstream_dot(x, y, result, conjugate, x_stride, y_stride, stream, stat)
    type(clstream_array), intent(in) :: x, y
    class(*), target :: result
    logical, intent(in), optional :: conjugate
    integer, intent(in), optional :: x_stride, y_stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_ptr) :: place
    integer(c_int) :: flag
    flag = 1
    if (present(conjugate)) flag = merge(1_c_int, 0_c_int, conjugate)
    if (.not. are_vectors("clstream_dot", x, x_stride, y, y_stride, v, stat)) return
    if (.not. is_result("clstream_dot", result, x%type(), place, stat)) return
    call conclude(c_dot(on(stream), v%type, flag, v%count, x%pointer(), v%x_stride, y%pointer(), v%y_stride, place), &
      stat)
  end subroutine

  subroutine clstream_sum(x, result, stride, stream, stat)
    type(clstream_array), intent(in) :: x
    class(*), target :: result
    integer, intent(in), optional :: stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_ptr) :: place
    if (.not. are_vectors("clstream_sum", x, stride, x, stride, v, stat)) return
    if (.not. is_result("clstream_sum", result, x%type(), place, stat)) return
    call conclude(c_sum(on(stream), v%type, v%count, x%pointer(), v%x_stride, place), stat)
  end subroutine

  subroutine clstream_norm(x, result, stride, stream, stat)
    type(clstream_array), intent(in) :: x
    class(*), target :: result
    integer, intent(in), optional :: stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_ptr) :: place
    if (.not. are_vectors("clstream_norm", x, stride, x, stride, v, stat)) return
    if (.not. is_result("clstream_norm", result, real_type(x%type()), place, stat)) return
    call conclude(c_norm(on(stream), v%type, v%count, x%pointer(), v%x_stride, place), stat)
  end subroutine

  ! Like maxloc, `at` counts from 1, and is 0 if there are no elements. The call waits for it.
  subroutine clstream_largest(x, result, at, stride, stream, stat)
    type(clstream_array), intent(in) :: x
    class(*), target :: result
    integer(c_int64_t), intent(out), optional :: at
    integer, intent(in), optional :: stride
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(pair) :: v
    type(c_ptr) :: place
    integer(c_long_long), target :: index
    index = -1
    if (.not. are_vectors("clstream_largest", x, stride, x, stride, v, stat)) return
    if (.not. is_result("clstream_largest", result, real_type(x%type()), place, stat)) return
    call conclude(c_largest(on(stream), v%type, v%count, x%pointer(), v%x_stride, place, &
      merge(c_loc(index), c_null_ptr, present(at))), stat)
    if (present(at)) at = index + 1
  end subroutine

end module
