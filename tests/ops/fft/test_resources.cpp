// What planning takes of the host's memory.
#include <sys/resource.h>

#include "against_fftw.hpp"
#include "child.hpp"

namespace {

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

}  // namespace

// The device has 1 GiB, and at most a quarter of it in one array.
CHILD_CASE("plans beyond the device") {
  const clstream::Buffer<char> starts_the_driver(1);
  const long before = peak_mebibytes();
  clstream_fft_plan* plan = nullptr;
  const auto check_refused = [](clstream_status status) { check_failure(status, CLSTREAM_OUT_OF_MEMORY, {"bytes"}); };
  for (const clstream_type type : {CLSTREAM_DOUBLE, CLSTREAM_COMPLEX_DOUBLE}) {
    for (const int size : {400, 401, 1280}) {
      const Sizes sizes{size, size, size};
      const int index = 0;
      check_refused(clstream_fft_plan_3d(nullptr, type, 0, sizes.data(), 1, &plan));
      check_refused(clstream_fft_plan_sphere(nullptr, type, 0, sizes.data(), &index, 1, &plan));
    }
    check_refused(clstream_fft_plan_3d(nullptr, type, 0, Sizes{64, 64, 64}.data(), 1000, &plan));
    // The first is a prime, whose signal would fit.
    for (const int length : {10'000'019, 1 << 25, 1 << 30})
      check_refused(clstream_fft_plan_1d(nullptr, type, length, 1, {1, 1}, {1, 1}, &plan));
  }
  CHECK(peak_mebibytes() - before < 50);
}

TEST_CASE("a plan that cannot fit is refused before it takes the host's memory" * doctest::test_suite("choice")) {
  run_passing_child("plans beyond the device", posing_as("cpu", {"POCL_MEMORY_LIMIT=1"}));
}
