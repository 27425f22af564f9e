! Host arrays that are not contiguous, in each of the ways that Fortran has, through every call that takes one.
program test_sections
  use checks
  use clstream_arrays
  use clstream_ffts
  use clstream_gemms
  implicit none
  type :: particle
    real(dp) :: mass
    integer :: kind
  end type
  call named_sections()
  call components()
  call sections_of_pinned_memory()
  call lists_of_batches()
  call matrices_on_the_host()
  call lists_of_ffts()

contains

  subroutine named_sections()
    integer(int32) :: cube(4, 5, 6), expected(4, 5, 6), packed(2, 3, 6), whole(4, 2, 3)
    integer(int32), allocatable :: none(:, :)
    type(clstream_array) :: a, columns, empty
    integer :: i
    cube = reshape([(int(i, int32), i=1, size(cube))], shape(cube))
    expected = cube
    associate (part => cube(4:1:-2, ::2, :), other => cube(::2, 5:1:-2, 6:1:-1), slabs => cube(:, 2:3, ::2))
      call a%allocate_from(part)
      call a%download(packed)
      call expect(all(packed == expected(4:1:-2, ::2, :)), "allocate_from")
      call a%download(other)
      expected(::2, 5:1:-2, 6:1:-1) = packed
      call expect(all(cube == expected), "download")
      call columns%allocate(clstream_int32, shape(slabs))
      call columns%upload(slabs)
      call columns%download(whole)
      call expect(all(whole == expected(:, 2:3, ::2)), "upload")
      call clstream_memory_upload(a%pointer(), -other)
      call clstream_memory_download(part, a%pointer())
      expected(4:1:-2, ::2, :) = -packed
      call expect(all(cube == expected), "clstream_memory_download")
      call clstream_memory_upload(a%pointer(), part)
      call a%download(packed)
      call expect(all(packed == expected(4:1:-2, ::2, :)), "clstream_memory_upload")
      call clstream_memory_download(part, columns%pointer(), stat=stat); call expect_refusal("out of range")
      call expect(all(cube == expected), "a refusal changed something")
    end associate
    allocate (none(4:1, 5:2))
    call empty%allocate_from(cube(4:1, 5:2, 1))
    call empty%download(none)
    call clstream_memory_upload(c_null_ptr, none)
  end subroutine

  subroutine components()
    type(particle), target :: particles(3)
    real(dp), pointer :: masses(:)
    type(clstream_array) :: a
    real(dp) :: found(3)
    particles = [particle(1, 7), particle(2, 8), particle(3, 9)]
    call a%allocate_from(particles%mass)
    masses => particles(3:1:-1)%mass
    call download_through(masses, a)
    call expect(all(nint(particles%mass) == [3, 2, 1]) .and. all(particles%kind == [7, 8, 9]), "to a component")
    masses => particles%mass
    call upload_through(masses, a)
    call a%download(found)
    call expect(all(nint(found) == [3, 2, 1]), "from a component")
  end subroutine

  ! Here the compiler cannot see that the pointer leads to a component.
  subroutine download_through(host, array)
    real(dp), pointer, intent(in) :: host(:)
    type(clstream_array), intent(in) :: array
    call array%download(host)
  end subroutine

  subroutine upload_through(host, array)
    real(dp), pointer, intent(in) :: host(:)
    type(clstream_array), intent(in) :: array
    call array%upload(host)
  end subroutine

  subroutine sections_of_pinned_memory()
    integer, parameter :: n = 2**20
    real(dp), allocatable, target :: pinned(:, :)
    type(clstream_array) :: ones, last
    real(dp) :: found(2)
    allocate (pinned(n, 2), source=1.0_dp)
    call ones%allocate_from(pinned)
    call last%allocate(clstream_double, [2])
    pinned = 0
    call clstream_host_pin(c_loc(pinned), 16_c_size_t*n)
    call ones%download(pinned)
    call last%upload(pinned(n, :))
    call last%download(found)
    call clstream_host_unpin(c_loc(pinned))
    call expect(all(nint(found) == 1), "an upload overtook a download")
  end subroutine

  ! Each product adds 2 times 3 to the element that it names.
  subroutine lists_of_batches()
    complex(dp), parameter :: one = 1
    type(clstream_offsets) :: entries(4)
    type(clstream_task) :: tasks(4)
    type(clstream_array) :: numbers
    type(c_ptr) :: p
    real(dp) :: found(6)
    integer(int32) :: i
    entries = [(clstream_offsets(0, 1, i), i=2, 5)]
    tasks = [(clstream_task(1, 1, 1, 0, 1, i), i=2, 5)]
    call numbers%allocate_from(real([2, 3, 0, 0, 0, 0], dp))
    p = numbers%pointer()
    associate (odd => entries(::2), backward => tasks(3:1:-2), five => [6_c_size_t, 6_c_size_t, 5_c_size_t])
      call clstream_batch_multiply(clstream_double, 1, 1, 1, one, p, p, p, odd)
      call clstream_batch_multiply(clstream_double, 1, 1, 1, one, p, p, p, odd, within=five)
      call clstream_batch_multiply_mixed(clstream_double, one, p, p, p, backward)
      call clstream_batch_multiply_mixed(clstream_double, one, p, p, p, backward, within=five)
      call clstream_batch_multiply(clstream_double, 1, 1, 1, one, p, p, p, entries, stat=stat, within=five)
      call expect_refusal("entry 3")
      call clstream_batch_multiply_mixed(clstream_double, one, p, p, p, tasks, stat=stat, within=five(:2))
      call expect_refusal("not three sizes")
    end associate
    call numbers%download(found)
    call expect(all(nint(found) == [2, 3, 24, 0, 24, 0]), "batches")
  end subroutine

  subroutine matrices_on_the_host()
    real(dp) :: m(6, 6), expected(6, 6)
    complex(dp) :: pairs(1, 2)
    real(sp) :: single(2, 2)
    call random_number(m)
    expected = m
    expected(2::2, 5:6) = expected(2::2, 5:6) + matmul(m(::2, 1:2), m(6:5:-1, 3:4))
    associate (a => m(::2, 1:2), b => m(6:5:-1, 3:4), c => m(2::2, 5:6))
      call clstream_gemm_host(clstream_double, "N", "N", 3, 2, 2, 1, a, 3, b, 2, 1, c, 3)
      call clstream_gemm_host(clstream_double, "N", "N", 3, 2, 2, 1, a, 6, b, 2, 1, c, 3, stat)
      call expect_refusal("A has fewer elements than the product needs: (6, 9)")
      single = 0
      call clstream_gemm_host(clstream_double, "N", "N", 1, 1, 1, 1, a, 3, single, 2, 1, c, 3, stat)
      call expect_refusal("B does not have the precision")
    end associate
    call expect(maxval(abs(m - expected)) < 1d-14, "GEMM of sections")
    pairs = reshape([(1, 0), (0, 2)], [1, 2])
    call as_blas_is_called(m, pairs)
    call expect(maxval(abs(m(5:6, 5:6) - matmul(m(2:3, 1:2), reshape([1, 0, 0, 2], [2, 2])))) < 1d-14, "BLAS's habits")
  end subroutine

  subroutine as_blas_is_called(m, pairs)
    real(dp), intent(inout) :: m(6, *)
    complex(dp), intent(in) :: pairs(*)
    call clstream_gemm_host(clstream_double, "N", "N", 2, 2, 2, 1, m(2, 1), 6, pairs, 2, 0, m(5, 5), 6)
  end subroutine

  ! One wave along x, on a grid of 4 x 2 x 1 points.
  subroutine lists_of_ffts()
    integer :: numbers(2, 3)
    type(clstream_fft_plan) :: sphere, box
    type(clstream_array) :: coefficients, grid
    complex(dp) :: found(4, 2, 1)
    numbers = reshape([4, 0, 2, 1, 1, 5], shape(numbers))
    associate (sizes => numbers(1, :), indices => numbers(2, :))
      call clstream_fft_plan_sphere(sphere, clstream_complex_double, sizes, indices)
      call clstream_fft_plan_3d(box, clstream_complex_double, sizes(:2), stat=stat); call expect_refusal("three sizes")
      call clstream_fft_plan_3d(box, clstream_complex_double, sizes)
    end associate
    call coefficients%allocate_from(cmplx([0, 1, 0], kind=dp))
    call grid%allocate(clstream_complex_double, shape(found))
    call clstream_fft_from_sphere(sphere, coefficients, grid)
    call grid%download(found)
    call expect(maxval(abs(found(:, 2, 1) - [(1, 0), (0, 1), (-1, 0), (0, -1)])) < 1d-14, "the indices of a sphere")
    call clstream_fft_forward(box, grid, grid)
    call grid%download(found)
    call expect(abs(found(2, 1, 1) - 8) < 1d-13, "the sizes of a grid")
  end subroutine

end program
