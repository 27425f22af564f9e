// The any-length kernel, and when a line set's own kernels take over from it.
#include "against_fftw.hpp"
#include "child.hpp"
#include "repeats.hpp"

namespace {

constexpr int length = 60;
constexpr int lines = 8000;
constexpr clstream_fft_layout one_after_another{1, length};

// With an empty cache of its own, on a CPU.
Environment logging_launches(const TemporaryFolder& cache) {
  return posing_as("cpu",
                   {"CLSTREAM_VERBOSE=3", "CLSTREAM_SPECIALIZE=auto", "CLSTREAM_CACHE_DIR=" + cache.path().string()});
}

void check_many_lines() { check_1d<Complex>(length, lines, one_after_another, one_after_another, true); }

}  // namespace

CHILD_CASE("a few transforms") { check_many_lines(); }

CHILD_CASE("transforms until a compile pays") {
  const Plan plan = make_plan<Complex>(clstream_fft_plan_1d, length, lines, one_after_another, one_after_another);
  const Problem<Complex> problem({length, 1, 1}, lines, one_after_another, one_after_another);
  const clstream::Buffer from(problem.signal);
  const clstream::Buffer<Complex> to(from.size());
  for (const int rounds : {110, 1}) {
    for (int round = 0; round < rounds; ++round) OK(clstream_fft_forward(nullptr, plan.get(), from.data(), to.data()));
    check_elements(to.to_vector(), problem.spectrum, problem.spectrum_places, std::sqrt(length));
    OK(clstream_compiler_sync());
  }
}

CHILD_CASE("an old plan and a new one, once results must be reproducible") {
  const auto new_plan = [] {
    return make_plan<Complex>(clstream_fft_plan_1d, length, 3, one_after_another, one_after_another);
  };
  const Values signal = random_values(size_t{3} * length);
  const auto spectrum_by = [&](const Plan& plan) {
    const OnDevice data(signal);
    OK(clstream_fft_forward(nullptr, plan.get(), data.get(), data.get()));
    return bits_of(data.read());
  };
  const Plan old = new_plan();
  const auto interim = spectrum_by(old);
  const Reproducibly from_now_on;
  const auto own = spectrum_by(old);
  CHECK(own != interim);
  CHECK(own == spectrum_by(new_plan()));
}

TEST_SUITE_BEGIN("choice");

TEST_CASE("a line set gets its own kernel once that pays, and at once in later runs") {
  const TemporaryFolder cache;
  const std::string first = run_passing_child("a few transforms", logging_launches(cache));
  CHECK(occurrences(first, "launch transform_lines") > 0);
  CHECK(occurrences(first, "VkFFT_main") == 0);
  const std::string longer = run_passing_child("transforms until a compile pays", logging_launches(cache));
  CHECK(longer.substr(longer.rfind("launch ")).starts_with("launch VkFFT_main"));
  const std::string later = run_passing_child("a few transforms", logging_launches(cache));
  CHECK(occurrences(later, "launch transform_lines") == 0);
  CHECK(occurrences(longer, "self-test") > 0);
  CHECK(occurrences(later, "self-test") == 0);
}

TEST_CASE("reproducible bits do not depend on which kernel is ready") {
  const TemporaryFolder cache;
  run_passing_child("an old plan and a new one*", logging_launches(cache));
}

TEST_CASE("a miscompiled any-length kernel never serves") {
  Environment wrong = misreading("by_real.odd += by_imag.even", "by_real.odd -= by_imag.even");
  wrong.insert(wrong.end(), {"TEST_DRIVER_POSE=cpu", "CLSTREAM_SPECIALIZE=auto", "CLSTREAM_VERBOSE=3"});
  CHECK(occurrences(run_passing_child("a few transforms", wrong), "launch transform_lines") == 1);
}

TEST_CASE("the any-length kernel is right in a GPU's work-groups too") {
  run_passing_child("*FFTW*,*large prime*", posing_as("gpu", {"CLSTREAM_SPECIALIZE=never"}));
}

TEST_SUITE_END();
