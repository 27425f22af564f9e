// The order between streams that the hosts take for granted, on a driver that runs a command only when it is waited
// for.
#include <clstream/cp2k.h>
#include <clstream/dbcsr.h>

#include "child.hpp"
#include "support.hpp"

CHILD_CASE("copying on the null stream") {
  const TestStream other;
  const OnDevice data(Bytes(8, 1));
  offloadMemsetAsync(data.get(), 7, 8, static_cast<clstream_stream*>(other));
  Bytes seen(8);
  offloadMemcpyDtoH(seen.data(), data.get(), 8);
  CHECK(seen == Bytes(8, 7));
}

CHILD_CASE("a stack between a zeroing and a download on C's stream") {
  const TestStream stack_stream;
  const TestStream c_stream;
  const OnDevice three(std::vector{3.0});
  const OnDevice c(std::vector{100.0});
  const OnDevice stack(std::vector{1, 1, 1});
  for (const bool stack_is_waited_for : {false, true}) {
    OK(clstream_memory_fill(c_stream, c.get(), 0, sizeof(double)));
    OK(libsmm_acc_process(nullptr, stack.get(), 1, dbcsr_type_real_8, three.get(), three.get(), c.get(), 1, 1, 1, 80, 1,
                          static_cast<clstream_stream*>(stack_stream), static_cast<clstream_stream*>(c_stream)));
    if (stack_is_waited_for) OK(clstream_stream_sync(stack_stream));
    CHECK(c.read(c_stream)[0] == 9);
    OK(clstream_device_sync(nullptr));
  }
}

TEST_SUITE_BEGIN("hosts");

TEST_CASE("a copy on the null stream waits for all streams, as under CUDA") {
  run_passing_child("copying on the null stream", posing_as("gpu", {"TEST_DRIVER_HOLDS=1"}));
}

TEST_CASE("a stack runs in the order of C's stream too") {
  run_passing_child("a stack between*", posing_as("gpu", {"TEST_DRIVER_HOLDS=1"}));
}

TEST_SUITE_END();
