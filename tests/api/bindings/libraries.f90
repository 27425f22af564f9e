program test_libraries
  use checks
  use clstream_arrays
  use clstream_dense
  use clstream_ffts
  use clstream_gemms
  use clstream_grids
  implicit none
  real(dp), parameter :: pi = acos(-1d0)
  call gemms()
  call solvers()
  call lines()
  call real_grid_in_place()
  call gaussians()

contains

  subroutine gemms()
    complex(dp) :: a(4, 3), b(5, 4), c(3, 5), found(3, 5), expected(3, 5)
    type(clstream_array) :: x, y, z
    a = noise(4, 3); b = noise(5, 4); c = noise(3, 5)
    expected = (1, 2)*matmul(conjg(transpose(a)), transpose(b)) + 0.5*c
    call x%allocate_from(a); call y%allocate_from(b); call z%allocate_from(c)
    call clstream_gemm("N", "T", 1, x, y, 0, z, stat=stat)
    call expect_refusal("complex double(4, 3) times complex double(5, 4) does not give complex double(3, 5)")
    call clstream_gemm("C", "T", "one", x, y, 0, z, stat=stat); call expect_refusal("alpha")
    call clstream_gemm("c", "T", (1., 2.), x, y, 0.5, z)
    call z%download(found)
    call expect(maxval(abs(found - expected)) < 1d-13, "GEMM of arrays")
    call clstream_gemm_host(clstream_complex_double, "C", "T", 3, 5, 4, (1d0, 2d0), a, 4, b, 5, 0.5d0, c, 3)
    call expect(maxval(abs(c - expected)) < 1d-13, "GEMM on the host")
    call clstream_herk("U", "N", 1, x, 0, z, stat=stat); call expect_refusal("does not give complex double(3, 5)")
    call clstream_herk("U", "C", 2, x, 0, z%slice(1, 3))
    call z%download(found)
    call expect(abs(found(1, 3) - 2*dot_product(a(:, 1), a(:, 3))) + abs(found(3, 1) - c(3, 1)) < 1d-13, "herk")
    if (huge(0) == huge(0_int32)) return
    call clstream_gemm(z%type(), "N", "N", huge(0), 1, 1, 1, x%pointer(), 4, y%pointer(), 5, 0, z%pointer(), 3, stat=stat)
    call expect_refusal("exceed 32 bits")
  end subroutine

  subroutine solvers()
    complex(dp) :: a(4, 4), s(4, 4), b(4, 2), z(4, 4), found(4, 2)
    real(dp) :: values(4)
    type(clstream_array) :: on_a, on_s, on_b, on_c, on_z, on_values
    integer :: minor
    a = noise(4, 4); a = a + conjg(transpose(a)); s = matmul(a, a); b = noise(4, 2)
    call on_a%allocate_from(a); call on_s%allocate_from(s); call on_b%allocate_from(b); call on_c%allocate_from(b)
    call on_z%allocate_from(a); call on_values%allocate(clstream_double, [4])
    call clstream_heev("U", on_a, on_b, stat=stat); call expect_refusal("values is complex double(4, 2)")
    call clstream_heev("U", on_a, on_values, on_z)
    call on_z%download(z); call on_values%download(values)
    call expect(maxval(abs(matmul(a, z(:, 1)) - values(1)*z(:, 1))) < 1d-13, "heev")
    call clstream_hegv("L", on_a, on_s, on_values, on_z, minor)
    call on_z%download(z); call on_values%download(values)
    call expect(minor == 0 .and. maxval(abs(matmul(a - values(4)*s, z(:, 4)))) < 1d-9, "hegv")
    call clstream_trsm("R", "L", "N", "N", 1, on_s, on_b, stat=stat); call expect_refusal("A is complex double(4, 4)")
    call clstream_trmm("L", "L", "C", "N", (0, 2), on_s, on_b)
    call clstream_trsm("L", "L", "C", "N", 0.5, on_s, on_b)
    call on_b%download(found)
    call expect(maxval(abs(found - (0, 1)*b)) < 1d-11, "trmm and trsm")
    call on_s%upload(s); call clstream_potrf("U", on_s); call clstream_potri("U", on_s)
    call clstream_hemm("L", "U", 1, on_s, on_b, 0, on_c)
    call on_c%download(found)
    call expect(maxval(abs(matmul(s, found) - (0, 1)*b)) < 1d-9, "potri and hemm")
    call on_s%upload(-s); call clstream_potrf("U", on_s, minor, stat=stat); call expect_refusal("positive definite")
    call expect(minor == 1, "the minor")
  end subroutine

  function waves(n)
    integer, intent(in) :: n
    complex(dp) :: waves(n, n)
    integer :: j, k
    waves = reshape([((exp(cmplx(0, -2*pi*j*k/n, dp)), j=0, n - 1), k=0, n - 1)], [n, n])
  end function

  ! From the rows of one matrix to the columns of another, and back.
  subroutine lines()
    complex(dp) :: signal(3, 6), spectrum(6, 3), back(3, 6)
    type(clstream_array) :: from, to
    type(clstream_fft_plan) :: plan
    signal = noise(3, 6)
    call from%allocate_from(signal); call to%allocate(from%type(), shape(spectrum))
    call clstream_fft_forward(plan, from, to, stat=stat); call expect_refusal("not been made")
    call clstream_fft_plan_1d(plan, clstream_complex_double, 6, 3, signal=clstream_fft_layout(3, 1))
    call clstream_fft_forward(plan, from%slice(1, 5), to, stat=stat); call expect_refusal("got complex double(3, 5)")
    call clstream_fft_forward(plan, from, to%reshaped([3, 6]), stat=stat); call expect_refusal("spectrum")
    call clstream_fft_forward(plan, from, to)
    call to%download(spectrum)
    call expect(maxval(abs(spectrum - matmul(waves(6), transpose(signal)))) < 1d-13, "FFT of lines")
    call clstream_fft_backward(plan, to, from)
    call from%download(back)
    call expect(maxval(abs(back - 6*signal)) < 1d-13, "backward FFT")
    call clstream_fft_destroy(plan)
  end subroutine

  subroutine real_grid_in_place()
    real(dp) :: grid(6, 3, 1)
    complex(dp) :: expected(4, 3), along_x(4, 4), along_y(3, 3)
    type(clstream_array) :: points
    type(clstream_fft_plan) :: plan
    call random_number(grid)
    along_x = waves(4); along_y = waves(3)
    expected = matmul(matmul(along_x, cmplx(grid(:4, :, 1), kind=dp)), along_y)
    call points%allocate_from(grid)
    call clstream_fft_plan_3d(plan, clstream_double, [4, 3, 1], flags=clstream_fft_padded)
    call clstream_fft_forward(plan, points, points)
    call points%download(grid)
    call expect(maxval(abs(cmplx(grid(::2, :, 1), grid(2::2, :, 1), dp) - expected(:3, :))) < 1d-13, "real 3D FFT")
    call clstream_fft_destroy(plan)
    call clstream_fft_plan_1d(plan, clstream_double, 6, 1)
    points = points%reshaped([6, 3])
    call clstream_fft_forward(plan, points%slice(1, 1), points%slice(1, 1), stat=stat)
    call expect_refusal("in place, the array needs (8) elements")
    call clstream_fft_destroy(plan)
  end subroutine

  ! The square of an s function, well inside a box with three different sides.
  subroutine gaussians()
    integer, parameter :: sides(3) = [20, 22, 24]
    real(dp), parameter :: unit(3, 3) = reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3]), centre(3) = [4.9d0, 5.3d0, 6.1d0]
    type(clstream_grid_system) :: system
    type(clstream_grid_tasks) :: tasks
    type(clstream_grid_list) :: list
    type(clstream_grid_points) :: grids(1)
    real(dp), save, target :: points(sides(1), sides(2), sides(3))
    real(dp), save :: square(size(points))
    real(dp) :: blocks(1), forces(3, 1), virial(3, 3), table(4, 3)
    integer :: x, y, z
    system = clstream_grid_system(reshape(centre, [3, 1]), [1], block_offsets=[0])
    system%levels = [clstream_grid_level(sides, sides, step=unit/2, inverse_step=2*unit)]
    allocate (system%bases(1))
    system%bases(1) = clstream_grid_basis([0], [0], [1], [1], [1], reshape([1d0], [1, 1]), reshape([1d0], [1, 1]))
    tasks = clstream_grid_tasks([1], [1], [1], [1], [1], [1], [1], [0, 0], [1], [4.5d0], reshape([0d0, 0d0, 0d0], [3, 1]))
    call clstream_grid_list_create(list, system, tasks, clstream_grid_one_based, stat=stat)
    call expect_refusal("mask has the shape (2), and not (1)")
    deallocate (tasks%mask)
    call clstream_grid_list_create(list, system, tasks, clstream_grid_one_based, stat=stat); call expect_refusal("null")
    tasks%mask = [0]
    call clstream_grid_list_create(list, system, tasks, clstream_grid_one_based)
    grids(1)%values => points(:, :, :23)
    call clstream_grid_collocate(list, clstream_grid_ab, [3d0], grids, stat); call expect_refusal("(20, 22, 23)")
    call clstream_grid_collocate(list, clstream_grid_ab, [3d0], grids(:0), stat); call expect_refusal("(0, 1)")
    grids(1)%values => points
    call clstream_grid_collocate(list, clstream_grid_ab, [3d0], grids)
    square = [(((exp(-2*sum(([x, y, z]/2d0 - centre)**2)), x=0, sides(1) - 1), y=0, sides(2) - 1), z=0, sides(3) - 1)]
    call expect(maxval(abs([points] - 3*square)) < 1d-13, "collocation")
    ! In a potential that rises along y, the energy has that slope.
    points = spread(spread([(y/2d0, y=0, sides(2) - 1)], 1, sides(1)), 3, sides(3))
    call clstream_grid_integrate(list, clstream_grid_ab, grids, blocks, [3d0], forces, virial)
    call expect(abs(blocks(1) - sum([points]*square)) < 1d-11, "integration")
    call expect(maxval(abs(forces(:, 1) - [0d0, 3*sum(square), 0d0])) < 1d-3, "forces")
    table = 3
    associate (rows => table(4:2:-1, :), first => table(1:1, 3:1:-1))
      call clstream_grid_integrate(list, clstream_grid_ab, grids, blocks, [3d0], virial=rows)
      call expect(maxval(abs(table(4:2:-1, :) - virial)) < 1d-10 .and. all(nint(first) == 3), "a virial in a section")
    end associate
    associate (backward => table(4:2:-1, 1:1))
      call clstream_grid_integrate(list, clstream_grid_ab, grids, blocks, [3d0], backward)
      call expect(maxval(abs(table(4:2:-1, 1) - forces(:, 1))) < 1d-10, "forces in a section")
    end associate
    call clstream_grid_list_destroy(list)
  end subroutine

end program
