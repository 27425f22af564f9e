! libclstream-gemm for Fortran: C = alpha op(A) op(B) + beta C. Compile this file after arrays.f90; gemm.h has the
! rules. alpha and beta are any integer, real or complex numbers.
module clstream_gemms
  use clstream_binding
  use clstream_host_arrays
  use clstream, only: clstream_float, clstream_double, clstream_complex_float, clstream_complex_double
  use clstream_arrays
  implicit none
  private
  public :: clstream_gemm, clstream_gemm_host, clstream_herk

  ! On arrays, whose shapes give the sizes; or, for parts of matrices, on device pointers with BLAS's arguments.
  interface clstream_gemm
    module procedure gemm_of_arrays, gemm_of_pointers
  end interface

  ! C = alpha op(A) op(A)^H + beta C in the triangle "L" or "U", likewise. alpha and beta are real.
  interface clstream_herk
    module procedure herk_of_arrays, herk_of_pointers
  end interface

  interface
    integer(c_int) function c_herk(stream, type, triangle, op, n, k, alpha, a, lda, beta, c, ldc) bind(c, &
      name="clstream_herk")
      import
      type(c_ptr), value :: stream, a, c
      integer(c_int), value :: type, n, k, lda, ldc
      integer(c_signed_char), value :: triangle, op
      real(c_double), value :: alpha, beta
    end function
    integer(c_int) function c_gemm(stream, type, op_a, op_b, m, n, k, alpha_real, alpha_imag, a, lda, b, ldb, &
      beta_real, beta_imag, c, ldc) bind(c, name="clstream_gemm")
      import
      type(c_ptr), value :: stream, a, b, c
      integer(c_int), value :: type, m, n, k, lda, ldb, ldc
      integer(c_signed_char), value :: op_a, op_b
      real(c_double), value :: alpha_real, alpha_imag, beta_real, beta_imag
    end function
    integer(c_int) function c_gemm_host(type, op_a, op_b, m, n, k, alpha_real, alpha_imag, a, lda, b, ldb, beta_real, &
      beta_imag, c, ldc) bind(c, name="clstream_gemm_host")
      import
      type(c_ptr), value :: a, b, c
      integer(c_int), value :: type, m, n, k, lda, ldb, ldc
      integer(c_signed_char), value :: op_a, op_b
      real(c_double), value :: alpha_real, alpha_imag, beta_real, beta_imag
    end function
  end interface

contains

  subroutine gemm_of_pointers(type, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, stream, stat)
    integer, intent(in) :: type, m, n, k, lda, ldb, ldc
    character, intent(in) :: op_a, op_b
    class(*), intent(in) :: alpha, beta
    type(c_ptr), intent(in) :: a, b, c
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_scalar) :: x, y
    if (.not. is_number("clstream_gemm", alpha, x, stat)) return
    if (.not. is_number("clstream_gemm", beta, y, stat)) return
    if (.not. fit_ints("clstream_gemm", [m, n, k, lda, ldb, ldc], stat)) return
    call conclude(c_gemm(on(stream), narrow(type), letter(op_a), letter(op_b), narrow(m), narrow(n), narrow(k), &
      x%real, x%imag, a, narrow(lda), b, narrow(ldb), y%real, y%imag, c, narrow(ldc)), stat)
  end subroutine

  pure function stored(op, rows, columns)
    character, intent(in) :: op
    integer(c_size_t), intent(in) :: rows, columns
    integer(c_size_t) :: stored(2)
    stored = merge([rows, columns], [columns, rows], index("Nn", op) > 0)
  end function

  subroutine gemm_of_arrays(op_a, op_b, alpha, a, b, beta, c, stream, stat)
    character, intent(in) :: op_a, op_b
    class(*), intent(in) :: alpha, beta
    type(clstream_array), intent(in) :: a, b, c
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_size_t) :: m, n, k
    m = c%size(1)
    n = c%size(2)
    k = a%size(merge(2, 1, index("Nn", op_a) > 0))
    if (a%has(c%type(), stored(op_a, m, k)) .and. b%has(c%type(), stored(op_b, k, n)) .and. &
        c%has(c%type(), [m, n]) .and. max(m, n, k) <= huge(0)) then
      call gemm_of_pointers(c%type(), op_a, op_b, int(m), int(n), int(k), alpha, a%pointer(), max(int(a%size(1)), 1), &
        b%pointer(), max(int(b%size(1)), 1), beta, c%pointer(), max(int(m), 1), stream, stat)
    else
      call refuse("clstream_gemm: with the ops "//op_a//" and "//op_b//", "//a%describe()//" times "//b%describe()// &
        " does not give "//c%describe(), stat)
    end if
  end subroutine

  subroutine herk_of_pointers(type, triangle, op, n, k, alpha, a, lda, beta, c, ldc, stream, stat)
    integer, intent(in) :: type, n, k, lda, ldc
    character, intent(in) :: triangle, op
    class(*), intent(in) :: alpha, beta
    type(c_ptr), intent(in) :: a, c
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_scalar) :: x, y
    if (.not. is_number("clstream_herk", alpha, x, stat)) return
    if (.not. is_number("clstream_herk", beta, y, stat)) return
    if (.not. fit_ints("clstream_herk", [n, k, lda, ldc], stat)) return
    if (abs(x%imag) + abs(y%imag) <= 0) then
      call conclude(c_herk(on(stream), narrow(type), letter(triangle), letter(op), narrow(n), narrow(k), x%real, a, &
        narrow(lda), y%real, c, narrow(ldc)), stat)
    else
      call refuse("clstream_herk: alpha and beta must be real", stat)
    end if
  end subroutine

  subroutine herk_of_arrays(triangle, op, alpha, a, beta, c, stream, stat)
    character, intent(in) :: triangle, op
    class(*), intent(in) :: alpha, beta
    type(clstream_array), intent(in) :: a, c
    type(clstream_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    integer(c_size_t) :: n, k
    n = c%size(1)
    k = a%size(merge(2, 1, index("Nn", op) > 0))
    if (a%has(c%type(), stored(op, n, k)) .and. c%has(c%type(), [n, n]) .and. max(n, k) <= huge(0)) then
      call herk_of_pointers(c%type(), triangle, op, int(n), int(k), alpha, a%pointer(), max(int(a%size(1)), 1), beta, &
        c%pointer(), max(int(n), 1), stream, stat)
    else
      call refuse("clstream_herk: with the op "//op//", "//a%describe()//" does not give "//c%describe(), stat)
    end if
  end subroutine

  ! Complex numbers may stand for pairs of reals, as BLAS's users have it, and the other way round.
  logical function is_in_other_precision(array, type)
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: type
    select case (type)
    case (clstream_float, clstream_complex_float)
      is_in_other_precision = any([is_of_type(array, 0.0_c_double), is_of_type(array, cmplx(0, kind=c_double))])
    case default
      is_in_other_precision = any([is_of_type(array, 0.0_c_float), is_of_type(array, cmplx(0, kind=c_float))])
    end select
  end function

  ! An element stands for the matrix that starts there, whose size is as unknown as an assumed one.
  logical function is_matrix(name, array, type, op, rows, columns, ld, packed, stat)
    character, intent(in) :: name, op
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: type, rows, columns, ld
    type(packed_array), intent(out), target :: packed
    integer, intent(out), optional :: stat
    integer(c_size_t) :: sides(2), needed, held
    call pack_array(array, packed)
    sides = stored(op, int(rows, c_size_t), int(columns, c_size_t))
    needed = merge((sides(2) - 1)*ld + sides(1), 0_c_size_t, all(sides > 0))
    held = packed%bytes/merge(16, merge(4, 8, type == clstream_float), type == clstream_complex_double)
    is_matrix = .false.
    if (is_in_other_precision(array, type)) then
      call refuse("clstream_gemm_host: "//name//" does not have the precision of "//clstream_type_name(type), stat)
    else if (rank(array) > 0 .and. packed%bytes >= 0 .and. held < needed) then
      call refuse("clstream_gemm_host: "//name//" has fewer elements than the product needs: "// &
        listed([held, needed]), stat)
    else
      is_matrix = .true.
    end if
  end function

  ! On ordinary arrays, with BLAS's arguments. A section counts as if it were packed.
  subroutine clstream_gemm_host(type, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, stat)
    integer, intent(in) :: type, m, n, k, lda, ldb, ldc
    character, intent(in) :: op_a, op_b
    class(*), intent(in) :: alpha, beta
    type(*), intent(in), target :: a(..), b(..)
    type(*), intent(inout), target :: c(..)
    integer, intent(out), optional :: stat
    type(c_scalar) :: x, y
    type(packed_array), target :: packed_a, packed_b, packed_c
    if (.not. is_number("clstream_gemm_host", alpha, x, stat)) return
    if (.not. is_number("clstream_gemm_host", beta, y, stat)) return
    if (.not. fit_ints("clstream_gemm_host", [m, n, k, lda, ldb, ldc], stat)) return
    if (.not. is_matrix("A", a, type, op_a, m, k, lda, packed_a, stat)) return
    if (.not. is_matrix("B", b, type, op_b, k, n, ldb, packed_b, stat)) return
    if (.not. is_matrix("C", c, type, "N", m, n, ldc, packed_c, stat)) return
    call conclude(c_gemm_host(narrow(type), letter(op_a), letter(op_b), narrow(m), narrow(n), narrow(k), x%real, &
      x%imag, packed_a%memory, narrow(lda), packed_b%memory, narrow(ldb), y%real, y%imag, packed_c%memory, &
      narrow(ldc)), stat)
    call unpack_array(packed_c)
  end subroutine

end module
