! The vector operations, and the runtime's calls that take host memory, against Fortran's own arithmetic.
module counting
  use, intrinsic :: iso_c_binding
  implicit none
contains
  subroutine add_one(data) bind(c)
    type(c_ptr), value :: data
    integer, pointer :: count
    call c_f_pointer(data, count)
    count = count + 1
  end subroutine
end module

program vectors
  use checks
  use clstream_arrays
  use clstream_vectors
  use counting
  implicit none
  complex(dp), parameter :: u(*) = [(0, 1), (2, 0), (-3, 4)], v(*) = [(1, 1), (0, 0), (2, -1)]
  type(clstream_array) :: x, y, on_device, matrix, whole_numbers, norm, never
  complex(dp) :: found(3), total
  complex(dp), target :: host(2, 3)
  real(dp) :: magnitude
  integer(int64) :: at
  integer, target :: calls = 0
  logical :: idle

  call x%allocate_from(u)
  call y%allocate_from(v)
  call on_device%allocate(clstream_complex_double, [1])
  call clstream_dot(x, y, total)
  call expect(abs(total - dot_product(u, v)) <= 0, "dot")
  call clstream_dot(x, y, total, conjugate=.false.)
  call expect(abs(total - sum(u*v)) <= 0, "dot without conjugating")
  call clstream_norm(x, magnitude, stride=2)
  call expect(abs(magnitude - sqrt(26d0)) < 1d-14, "norm")
  call clstream_largest(x, magnitude, at)
  call expect(abs(magnitude - 5) < 1d-14 .and. at == 3, "largest")

  call clstream_sum(y, on_device)
  call clstream_axpy(clstream_ratio(on_device, value=2), x, y)
  call clstream_axpby((0d0, 1d0), x, -1, y)
  call clstream_scale(clstream_ratio(over=on_device), y)
  call y%download(found)
  call expect(all(abs(found - ((0, 1)*u - v - 2*sum(v)*u)/sum(v)) < 1d-14), "updates")

  call norm%allocate(clstream_double, [1])
  call clstream_norm(x, norm)
  call clstream_axpby(clstream_ratio(on_device, norm), x, 0, y)
  call y%download(found)
  call expect(all(abs(found - sum(v)*u/sqrt(30d0)) < 1d-14), "a complex vector over its real norm")
  call norm%free()
  call clstream_scale(clstream_ratio(over=norm), y, stat=stat); call expect_refusal("`over` is not allocated")
  call clstream_axpy(clstream_ratio(never, on_device), x, y, stat=stat); call expect_refusal("`times` is not allocated")
  call norm%allocate(clstream_float, [1])
  call clstream_scale(clstream_ratio(over=norm), y, stat=stat); call expect_refusal("`over` is float(1)")

  host = 0
  call matrix%allocate_from(host)
  call clstream_copy(x, matrix, y_stride=2)
  call clstream_host_pin(c_loc(host), c_sizeof(host))
  call clstream_memory_download_2d(c_loc(host(2, 1)), 32_c_size_t, matrix%pointer(), 32_c_size_t, 16_c_size_t, 3_c_size_t)
  call clstream_stream_call(add_one, c_loc(calls))
  call clstream_stream_call(add_one, c_loc(calls), release=add_one)
  call clstream_stream_sync()
  call clstream_stream_query(idle)
  call clstream_host_unpin(c_loc(host))
  call expect(all(abs(host(2, :) - u) <= 0) .and. calls == 3 .and. idle, "a row, a host routine and a query")

  call clstream_axpy(1, x, matrix, stat=stat); call expect_refusal("complex double(2, 3)")
  call clstream_sum(x, magnitude, stat=stat); call expect_refusal("one complex double")
  call clstream_scale(clstream_ratio(x), y, stat=stat); call expect_refusal("complex double(3)")
  call whole_numbers%allocate_from([1_int32, 2_int32])
  call clstream_scale(2, whole_numbers, stat=stat); call expect_refusal("int32")
end program
