program test_arrays
  use checks
  use clstream_arrays
  implicit none
  call copies_of_each_type()
  call sections_and_kernels()
  call types_of_parameters()
  call refusals()

contains

  subroutine copies_of_each_type()
    type(clstream_array) :: a(6)
    integer(int32) :: i4
    integer :: i
    integer(int64) :: i8(2)
    real(sp) :: r4(1, 2)
    real(dp) :: r8(0)
    complex(sp) :: c4(2)
    complex(dp) :: c8(1, 1, 2)
    call a(1)%allocate_from(7_int32); call a(1)%upload(8_int32); call a(1)%download(i4)
    call a(2)%allocate_from([0_int64, 0_int64]); call a(2)%upload([1_int64, huge(i8)]); call a(2)%download(i8)
    r4 = 0; c4 = 0
    call a(3)%allocate_from(r4); call a(3)%upload(reshape([1._sp, 2._sp], [1, 2])); call a(3)%download(r4)
    call a(4)%allocate_from(r8); call a(4)%upload(r8); call a(4)%download(r8)
    call a(5)%allocate_from(c4); call a(5)%upload(cmplx([1, 3], [2, 4], sp)); call a(5)%download(c4)
    c8 = (5, 6)
    call a(6)%allocate_from(c8); call a(6)%upload(2*c8); call a(6)%download(c8)
    call expect(i4 == 8 .and. i8(2) == huge(i8) .and. nint(r4(1, 2)) == 2, "real copies")
    call expect(nint(c4(2)%im) == 4 .and. nint(c8(1, 1, 2)%im) == 12, "complex copies")
    call expect(a(6)%describe() == "complex double(1, 1, 2)" .and. a(6)%rank() == 3 .and. a(4)%size() == 0, "shapes")
    do i = 1, size(a)
      call a(i)%free()
    end do
  end subroutine

  subroutine sections_and_kernels()
    type(clstream_array) :: a, part, other
    type(clstream_program) :: program
    type(clstream_kernel) :: twice
    integer(int32) :: host(6, 8), expected(3, 4), found(6, 4)
    integer :: i
    host = reshape([(int(i, int32), i=1, size(host))], shape(host))
    expected = host(::2, 8:2:-2)
    call a%allocate_from(host(::2, 8:2:-2))
    call clstream_program_from_source(program, "kernel void twice(global int* x, long x_offset) { "// &
      "x[x_offset + get_global_id(0)] *= 2; }")
    call clstream_program_kernel(program, "twice", twice)
    call clstream_kernel_launch(twice, 6, [clstream_arg(a%slice(2, 3))])
    expected(:, 2:3) = 2*expected(:, 2:3)
    part = a%slice(4, 4)
    call part%copy_from(a%slice(2, 2))
    expected(:, 4) = expected(:, 2)
    other = a%reshaped([12])
    part = other%slice(2, 3)
    call part%zero()
    call part%upload(host(1, 1:2))
    expected(2:3, 1) = host(1, 1:2)
    part = other%slice(12, 12)
    call part%zero()
    expected(3, 4) = 0
    found = -1
    call a%download(found(2::2, :))
    call expect(all(found(2::2, :) == expected) .and. all(found(::2, :) == -1), "sections")
    call a%free()
    call clstream_kernel_launch(twice, 6, [clstream_arg(a)], stat=stat)
    call expect_refusal("not allocated")
  end subroutine

  subroutine types_of_parameters()
    type(clstream_array) :: doubles, floats, integers, pairs
    type(clstream_program) :: program
    type(clstream_kernel) :: add
    complex(dp) :: found
    call clstream_program_from_source(program, "kernel void add(global double* x, global uint* n, local float* t) { "// &
      "t[0] = n[0]; x[1] += t[0]; }")
    call clstream_program_kernel(program, "add", add)
    call pairs%allocate_from((1.0_dp, 2.0_dp)); call doubles%allocate(clstream_double, [2])
    call floats%allocate(clstream_float, [4]); call integers%allocate_from(5_int32)
    associate (room => clstream_argument_local(8_c_size_t), n => clstream_arg(integers))
      call clstream_kernel_launch(add, 1, [clstream_arg(pairs), n, clstream_argument_typed(room, clstream_float, 4)])
      call clstream_kernel_launch(add, 1, [clstream_arg(floats), n, room], stat=stat)
      call expect_refusal("argument 1 (x): it is a double*, to numbers of the type double, but got an array of float")
      call clstream_kernel_launch(add, 1, [clstream_arg(doubles), clstream_arg(floats), room], stat=stat)
      call expect_refusal("argument 2 (n)")
      call clstream_kernel_launch(add, 1, [clstream_argument_array(doubles%pointer(), clstream_int64), n, room], stat=stat)
      call expect_refusal("array of int64")
      call clstream_kernel_launch(add, 1, [clstream_arg(pairs), n, clstream_argument_typed(room, clstream_double, 8)], &
        stat=stat)
      call expect_refusal("argument 3 (t)")
    end associate
    call pairs%download(found)
    call expect(abs(found - (1, 7)) <= 0, "a complex number as two reals")
  end subroutine

  subroutine refusals()
    type(clstream_array) :: a, part
    real(dp) :: host(2, 3), turned(3, 2)
    host = 1
    turned = 2
    call a%upload(host, stat=stat); call expect_refusal("not allocated")
    call a%zero(stat=stat); call expect_refusal("not allocated")
    call a%allocate(9, [1], stat=stat); call expect_refusal("(9) is no type")
    call a%allocate(clstream_double, [2, -3], stat=stat); call expect_refusal("(2, -3)")
    call a%allocate(clstream_double, [huge(0_int32), huge(0_int32), 4_int32], stat=stat); call expect_refusal("2147483647, 4)")
    call a%allocate_from(host)
    call a%allocate_from(turned, stat=stat); call expect_refusal("already double(2, 3)")
    call a%upload(turned, stat=stat); call expect_refusal("source is double(3, 2), but the destination is double(2, 3)")
    call a%upload(real(host, sp), stat=stat); call expect_refusal("float(2, 3)")
    call a%download(turned, stat=stat); call expect_refusal("double(3, 2)")
    call a%copy_from(a%slice(1, 2), stat=stat); call expect_refusal("double(2, 2)")
    part = a%slice(2, 4, stat); call expect_refusal("no range (2, 4)")
    part = a%reshaped([5], stat); call expect_refusal("cannot be (5)")
    part = a%slice(1, 3)
    call part%free(stat); call expect_refusal("shares")
    call a%download(host)
    call expect(all(nint(host) == 1) .and. all(nint(turned) == 2), "a refusal changed something")
  end subroutine

end program
