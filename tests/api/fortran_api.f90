! The Fortran module: strings, copies of any rank, stat, and batches against matmul.
program fortran_api
  use, intrinsic :: iso_c_binding
  use checks, only: expect
  use clstream
  implicit none
  call devices_and_errors()
  call copies()
  call kernels_and_events()
  call batches()

contains

  subroutine devices_and_errors()
    type(clstream_device) :: device
    type(clstream_device_info) :: info
    integer(c_size_t) :: free, total
    integer :: count, stat
    call clstream_device_count(count)
    call clstream_device_get(count, device, stat)
    call expect(clstream_status_name(stat) == "CLSTREAM_INVALID_ARGUMENT", "stat")
    call expect(index(clstream_last_error(), "there is no device") > 0, "message")
    call clstream_device_get(0, device)
    call clstream_device_set_default(device)
    call clstream_device_describe(info)
    call clstream_device_memory(free, total, device)
    call expect(len(info%name) > 0 .and. info%has_fp64 .and. info%memory_bytes == total, "description")
    if (command_argument_count() > 0) call clstream_device_get(-1, device)
  end subroutine

  subroutine copies()
    integer(c_int) :: cube(2, 3, 4), strided(2, 3, 8), scalar, i
    integer(c_int), pointer :: pinned(:)
    type(c_ptr) :: memory, host
    cube = reshape([(i, i=1, 24)], shape(cube))
    strided = 0
    call clstream_memory_allocate(memory, c_sizeof(cube))
    call clstream_memory_upload(memory, cube(:, :, 4:1:-1))
    call clstream_memory_download(strided(:, :, ::2), memory)
    call expect(all(strided(:, :, 7:1:-2) == cube) .and. all(strided(:, :, 2::2) == 0), "sections")
    call clstream_memory_copy(memory, clstream_offset(memory, 92_c_size_t), 4_c_size_t)
    call clstream_memory_download(scalar, memory)
    call expect(scalar == 6, "scalar")
    call clstream_pinned_allocate(host, 8_c_size_t)
    call c_f_pointer(host, pinned, [2])
    call clstream_memory_fill(memory, 255, 4_c_size_t)
    call clstream_memory_download(pinned, memory)
    call clstream_device_sync()
    call expect(all(pinned == [-1, 20]), "pinned")
    call clstream_pinned_free(host)
    call clstream_memory_free(memory)
  end subroutine

  subroutine kernels_and_events()
    character(20), parameter :: name = "fill"
    type(clstream_program) :: program
    type(clstream_kernel) :: kernel
    type(clstream_stream) :: stream
    type(clstream_event) :: start, finish
    type(c_ptr) :: memory
    integer(c_int64_t) :: values(3, 2)
    real(c_double) :: seconds
    logical :: done
    integer :: stat
    call clstream_program_from_source(program, "kernel void fill(global long* x, long y) {"// &
                                      "x[get_global_id(0) + 3 * get_global_id(1)] = y + A + BC; }", ["A=1    ", "BC=2 +3"])
    call clstream_program_kernel(program, name, kernel)
    call clstream_stream_create(stream, "timed", clstream_stream_timed)
    call clstream_event_create(start)
    call clstream_event_create(finish)
    call clstream_memory_allocate(memory, c_sizeof(values))
    call clstream_event_record(start, stream)
    call clstream_kernel_launch(kernel, [3, 2], [clstream_arg(memory), clstream_arg(2_c_long_long**40)], stream=stream)
    call clstream_kernel_launch(kernel, [3, 0], [clstream_arg(memory), clstream_arg(0_c_long_long)], stream=stream)
    call clstream_event_record(finish, stream)
    call clstream_stream_wait(event=finish)
    call clstream_memory_download(values, memory)
    call clstream_event_elapsed(start, finish, seconds)
    call clstream_event_query(finish, done)
    call expect(all(values == 2_c_int64_t**40 + 6) .and. done .and. seconds >= 0, "launch")
    call clstream_kernel_launch(kernel, 1, [clstream_arg(memory), clstream_arg(1d0)], stat=stat)
    call expect(stat == clstream_invalid_argument, "wrong kind")
    call clstream_event_destroy(start)
    call clstream_event_destroy(finish)
    call clstream_stream_destroy(stream)
  end subroutine

  subroutine batches()
    complex(c_double_complex), parameter :: alpha = (0.5d0, 2d0)
    complex(c_double_complex) :: blocks(3, 3, 3), expected(3, 3)
    real(c_double) :: parts(3, 3, 3, 2)
    type(c_ptr) :: m
    logical :: is_on
    call clstream_reproducible_set(.true.)
    call clstream_reproducible_get(is_on)
    call expect(is_on, "reproducible")
    call random_number(parts)
    blocks = cmplx(parts(:, :, :, 1), parts(:, :, :, 2), c_double_complex)
    expected = blocks(:, :, 3) + 2*alpha*matmul(blocks(:, :, 1), blocks(:, :, 2))
    call clstream_memory_allocate(m, c_sizeof(blocks))
    call clstream_memory_upload(m, blocks)
    call clstream_batch_multiply(clstream_complex_double, 3, 3, 3, alpha, m, m, m, [clstream_offsets(1, 10, 19)], &
                                 flags=clstream_batch_one_based)
    call clstream_batch_multiply_mixed(clstream_complex_double, alpha, m, m, m, [clstream_task(3, 3, 3, 0, 9, 18)])
    call clstream_compiler_sync()
    call clstream_memory_download(blocks, m)
    call expect(all(abs(blocks(:, :, 3) - expected) < 1d-13), "batch")
  end subroutine

end program
