! Stops with work pending.
program stop_early
  use clstream
  implicit none
  integer(c_size_t), parameter :: bytes = 2**26
  type(c_ptr) :: memory
  call clstream_memory_allocate(memory, bytes)
  call clstream_memory_fill(memory, 1, bytes)
  stop
end program
