! libclstream-dense for Fortran: Cholesky, triangular solves and eigenvectors. Compile this file after arrays.f90;
! dense.h has the rules. The arrays' shapes give the sizes. alpha and beta are any integer, real or complex numbers.
module clstream_dense
  use clstream_binding
  use clstream, only: clstream_double
  use clstream_arrays
  implicit none
  private
  public :: clstream_potrf, clstream_potri, clstream_trsm, clstream_trmm, clstream_hemm, clstream_heev, clstream_hegv

  abstract interface
    integer(c_int) function c_triangular(stream, type, side, triangle, op, diagonal, m, n, alpha_real, alpha_imag, a, &
      lda, b, ldb) bind(c)
      import
      type(c_ptr), value :: stream, a, b
      integer(c_int), value :: type, m, n, lda, ldb
      integer(c_signed_char), value :: side, triangle, op, diagonal
      real(c_double), value :: alpha_real, alpha_imag
    end function
  end interface
  procedure(c_triangular), bind(c, name="clstream_trsm") :: c_trsm
  procedure(c_triangular), bind(c, name="clstream_trmm") :: c_trmm

  interface
    integer(c_int) function c_potrf(stream, type, triangle, n, a, lda, minor) bind(c, name="clstream_potrf")
      import
      type(c_ptr), value :: stream, a
      integer(c_int), value :: type, n, lda
      integer(c_signed_char), value :: triangle
      integer(c_int), intent(out) :: minor
    end function
    integer(c_int) function c_potri(stream, type, triangle, n, a, lda) bind(c, name="clstream_potri")
      import
      type(c_ptr), value :: stream, a
      integer(c_int), value :: type, n, lda
      integer(c_signed_char), value :: triangle
    end function
    integer(c_int) function c_hemm(stream, type, side, triangle, m, n, alpha_real, alpha_imag, a, lda, b, ldb, &
      beta_real, beta_imag, c, ldc) bind(c, name="clstream_hemm")
      import
      type(c_ptr), value :: stream, a, b, c
      integer(c_int), value :: type, m, n, lda, ldb, ldc
      integer(c_signed_char), value :: side, triangle
      real(c_double), value :: alpha_real, alpha_imag, beta_real, beta_imag
    end function
    integer(c_int) function c_heev(stream, type, triangle, n, a, lda, values, vectors, ldv) bind(c, &
      name="clstream_heev")
      import
      type(c_ptr), value :: stream, a, values, vectors
      integer(c_int), value :: type, n, lda, ldv
      integer(c_signed_char), value :: triangle
    end function
    integer(c_int) function c_hegv(stream, type, triangle, n, a, lda, b, ldb, values, vectors, ldv, minor) bind(c, &
      name="clstream_hegv")
      import
      type(c_ptr), value :: stream, a, b, values, vectors
      integer(c_int), value :: type, n, lda, ldb, ldv
      integer(c_signed_char), value :: triangle
      integer(c_int), intent(out) :: minor
    end function
  end interface

contains

  integer(c_int) function rows(array)
    type(clstream_array), intent(in) :: array
    rows = int(array%size(1), c_int)
  end function

  integer(c_int) function columns(array)
    type(clstream_array), intent(in) :: array
    columns = int(array%size(2), c_int)
  end function

  integer(c_int) function ld(array)
    type(clstream_array), intent(in) :: array
    ld = max(rows(array), 1_c_int)
  end function

  ! Whether the array has that type and shape, in sizes that C takes.
  logical function fits(routine, role, array, type, extents, stat)
    character(*), intent(in) :: routine, role
    type(clstream_array), intent(in) :: array
    integer, intent(in) :: type
    integer(c_size_t), intent(in) :: extents(:)
    integer, intent(out), optional :: stat
    fits = array%has(type, extents) .and. all(extents <= huge(0_c_int))
    if (.not. fits) call refuse(routine//": "//role//" is "//array%describe()//", but must be "// &
      clstream_type_name(type)//" with the extents "//listed(extents), stat)
  end function

  logical function is_square_like(routine, role, array, a, stat)
    character(*), intent(in) :: routine, role
    type(clstream_array), intent(in) :: array, a
    integer, intent(out), optional :: stat
    is_square_like = fits(routine, role, array, a%type(), [a%size(1), a%size(1)], stat)
  end function

  logical function sides_match(routine, side, a, b, stat)
    character(*), intent(in) :: routine
    character, intent(in) :: side
    type(clstream_array), intent(in) :: a, b
    integer, intent(out), optional :: stat
    integer(c_size_t) :: order
    order = b%size(merge(2, 1, index("Rr", side) > 0))
    sides_match = fits(routine, "B", b, b%type(), [b%size(1), b%size(2)], stat)
    if (sides_match) sides_match = fits(routine, "A", a, b%type(), [order, order], stat)
  end function

  ! `pointer` gets that of the vectors, or null.
  logical function is_eigenproblem(routine, a, values, vectors, pointer, stat)
    character(*), intent(in) :: routine
    type(clstream_array), intent(in) :: a, values
    type(clstream_array), intent(in), optional :: vectors
    type(c_ptr), intent(out) :: pointer
    integer, intent(out), optional :: stat
    pointer = c_null_ptr
    is_eigenproblem = is_square_like(routine, "A", a, a, stat)
    if (is_eigenproblem) is_eigenproblem = fits(routine, "values", values, clstream_double, [a%size(1)], stat)
    if (.not. (is_eigenproblem .and. present(vectors))) return
    is_eigenproblem = is_square_like(routine, "vectors", vectors, a, stat)
    pointer = vectors%pointer()
  end function

  subroutine clstream_potrf(triangle, a, minor, stream, stat)
    character, intent(in) :: triangle
    type(clstream_array), intent(in) :: a
    integer, intent(out), optional :: minor, stat
    type(clstream_stream), intent(in), optional :: stream
    integer(c_int) :: found
    found = 0
    if (is_square_like("clstream_potrf", "A", a, a, stat)) &
      call conclude(c_potrf(on(stream), narrow(a%type()), letter(triangle), rows(a), a%pointer(), ld(a), found), stat)
    if (present(minor)) minor = found
  end subroutine

  subroutine clstream_potri(triangle, a, stream, stat)
    character, intent(in) :: triangle
    type(clstream_array), intent(in) :: a
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    if (is_square_like("clstream_potri", "A", a, a, stat)) &
      call conclude(c_potri(on(stream), narrow(a%type()), letter(triangle), rows(a), a%pointer(), ld(a)), stat)
  end subroutine

  subroutine apply_triangle(routine, entry, letters, alpha, a, b, stream, stat)
    character(*), intent(in) :: routine
    procedure(c_triangular) :: entry
    character, intent(in) :: letters(4)
    class(*), intent(in) :: alpha
    type(clstream_array), intent(in) :: a, b
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_scalar) :: x
    if (.not. is_number(routine, alpha, x, stat)) return
    if (.not. sides_match(routine, letters(1), a, b, stat)) return
    call conclude(entry(on(stream), narrow(b%type()), letter(letters(1)), letter(letters(2)), letter(letters(3)), &
      letter(letters(4)), rows(b), columns(b), x%real, x%imag, a%pointer(), ld(a), b%pointer(), ld(b)), stat)
  end subroutine

  subroutine clstream_trsm(side, triangle, op, diagonal, alpha, a, b, stream, stat)
    character, intent(in) :: side, triangle, op, diagonal
    class(*), intent(in) :: alpha
    type(clstream_array), intent(in) :: a, b
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call apply_triangle("clstream_trsm", c_trsm, [side, triangle, op, diagonal], alpha, a, b, stream, stat)
  end subroutine

  subroutine clstream_trmm(side, triangle, op, diagonal, alpha, a, b, stream, stat)
    character, intent(in) :: side, triangle, op, diagonal
    class(*), intent(in) :: alpha
    type(clstream_array), intent(in) :: a, b
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    call apply_triangle("clstream_trmm", c_trmm, [side, triangle, op, diagonal], alpha, a, b, stream, stat)
  end subroutine

  subroutine clstream_hemm(side, triangle, alpha, a, b, beta, c, stream, stat)
    character, intent(in) :: side, triangle
    class(*), intent(in) :: alpha, beta
    type(clstream_array), intent(in) :: a, b, c
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_scalar) :: x, y
    if (.not. is_number("clstream_hemm", alpha, x, stat)) return
    if (.not. is_number("clstream_hemm", beta, y, stat)) return
    if (.not. sides_match("clstream_hemm", side, a, b, stat)) return
    if (.not. fits("clstream_hemm", "C", c, b%type(), [b%size(1), b%size(2)], stat)) return
    call conclude(c_hemm(on(stream), narrow(b%type()), letter(side), letter(triangle), rows(b), columns(b), x%real, &
      x%imag, a%pointer(), ld(a), b%pointer(), ld(b), y%real, y%imag, c%pointer(), ld(c)), stat)
  end subroutine

  subroutine clstream_heev(triangle, a, values, vectors, stream, stat)
    character, intent(in) :: triangle
    type(clstream_array), intent(in) :: a, values
    type(clstream_array), intent(in), optional :: vectors
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_ptr) :: to_vectors
    if (.not. is_eigenproblem("clstream_heev", a, values, vectors, to_vectors, stat)) return
    call conclude(c_heev(on(stream), narrow(a%type()), letter(triangle), rows(a), a%pointer(), ld(a), &
      values%pointer(), to_vectors, ld(a)), stat)
  end subroutine

  subroutine clstream_hegv(triangle, a, b, values, vectors, minor, stream, stat)
    character, intent(in) :: triangle
    type(clstream_array), intent(in) :: a, b, values
    type(clstream_array), intent(in), optional :: vectors
    integer, intent(out), optional :: minor, stat
    type(clstream_stream), intent(in), optional :: stream
    type(c_ptr) :: to_vectors
    integer(c_int) :: found
    if (present(minor)) minor = 0
    if (.not. is_eigenproblem("clstream_hegv", a, values, vectors, to_vectors, stat)) return
    if (.not. is_square_like("clstream_hegv", "B", b, a, stat)) return
    call conclude(c_hegv(on(stream), narrow(a%type()), letter(triangle), rows(a), a%pointer(), ld(a), b%pointer(), &
      ld(b), values%pointer(), to_vectors, ld(a), found), stat)
    if (present(minor)) minor = found
  end subroutine

end module
