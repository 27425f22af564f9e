// Each new length, number of lines and form of access costs a compile, so the cases share them where they can.
#include <cfenv>
#include <climits>
#include <thread>

#include "against_fftw.hpp"
#include "repeats.hpp"

namespace {

using ComplexFloat = std::complex<float>;

constexpr clstream_type complex_double = CLSTREAM_COMPLEX_DOUBLE;
constexpr Sizes grid{14, 11, 6};
constexpr int grid_points = grid[0] * grid[1] * grid[2];
constexpr int two_pass_length = 5 * 7 * 11 * 13;  // too long for local memory

}  // namespace

TEST_CASE("complex 3D transforms agree with FFTW, and planning sets off no floating-point trap") {
  clstream_fft_plan* plan = nullptr;
  device_info();  // the driver's threads would inherit the traps
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const clstream_status status = clstream_fft_plan_3d(nullptr, complex_double, 0, grid.data(), 1, &plan);
  CHECK(fedisableexcept(FE_ALL_EXCEPT) == (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
  OK(status);
  OK(clstream_fft_destroy(plan));
  check_3d<Complex>(grid, 3);
}

// The spectrum's rows have 17 elements, a number of lines that VkFFT cannot plan for.
TEST_CASE("real 3D transforms agree with FFTW, with and without padding") {
  check_3d<double>({33, 2, 4}, 2);
  check_3d<double>({33, 2, 4}, 2, CLSTREAM_FFT_PADDED);
}

TEST_CASE("strided 1D transforms agree with FFTW") {
  check_1d<ComplexFloat>(26, 17, {19, 1}, {19, 1}, true);
  check_1d<ComplexFloat>(26, 17, {34, 2}, {3, 80}, false);
  check_1d<float>(12, 5, {1, 16}, {1, 8}, true);
  check_1d<float>(12, 5, {5, 1}, {2, 15}, false);
}

TEST_CASE("a length of 1 is a copy, also in a batch that ends with a partial set") {
  check_1d<Complex>(1, 70001, {1, 2}, {1, 3}, false);
}

TEST_CASE("one plan with a temporary array serves several threads and streams at once") {
  constexpr clstream_fft_layout dense{1, two_pass_length};
  check_1d<Complex>(two_pass_length, 3, dense, dense, true);
  const Plan plan = make_plan<Complex>(clstream_fft_plan_1d, two_pass_length, 3, dense, dense);
  const Problem<Complex> problem({two_pass_length, 1, 1}, 3, dense, dense);
  const auto work = [&](double factor) {
    Values signal = problem.signal;
    Values spectrum = problem.spectrum;
    for (Complex& value : signal) value *= factor;
    for (Complex& value : spectrum) value *= factor;
    const TestStream stream;
    const clstream::Buffer from(signal);
    const clstream::Buffer<Complex> to(signal.size());
    for (int round = 0; round < 30; ++round) {
      OK(clstream_fft_forward(stream, plan.get(), from.data(), to.data()));
      check_elements(to.to_vector({stream}), spectrum, problem.spectrum_places, factor * std::sqrt(two_pass_length));
    }
  };
  const std::array threads{std::jthread(work, 1), std::jthread(work, 2), std::jthread(work, 3)};
}

TEST_CASE("transforms give the same bits whatever the timing") {
  const Reproducibly throughout;
  const Plan plan = make_plan<Complex>(clstream_fft_plan_3d, 0, grid.data(), 3);
  const auto spectrum = [&] {
    const OnDevice data(random_values(size_t{3} * grid_points));
    OK(clstream_fft_forward(nullptr, plan.get(), data.get(), data.get()));
    return bits_of(data.read());
  };
  CHECK(count_distinct_results(spectrum) == 1);
}

TEST_CASE("the plane-wave pair agrees with FFTW for any index map") {
  check_sphere<Complex>(grid, ellipsoid(grid, {0, 0, 0}, {3.5, 2.7, 1.5}), 3);
  check_sphere<Complex>(grid, ellipsoid(grid, {9.3, 4.5, 5.2}, {6, 1.6, 2.1}), 2, CLSTREAM_FFT_ONE_BASED);
  check_sphere<Complex>(grid, {grid_points - 1, 0, 2 * 14 * 11 + 17}, 1);
}

TEST_CASE("real spheres agree with FFTW for any half of any shape" * doctest::test_suite("spheres_and_primes")) {
  check_sphere<double>(grid, half_of(ellipsoid(grid, {0, 0, 0}, {3.5, 2.7, 1.5}), grid), 3);
  check_sphere<double>(grid, half_of(ellipsoid(grid, {0, 0, 0}, {99, 99, 99}), grid), 2, CLSTREAM_FFT_ONE_BASED);
  constexpr Sizes odd{3, 5, 7};
  check_sphere<float>(odd, half_of(ellipsoid(odd, {1, 3.5, 5}, {2, 1.6, 2.1}), odd), 2);
  check_sphere<double>({1, 1, 1}, {0}, 2);
}

TEST_CASE("real spheres take many bands in groups" * doctest::test_suite("spheres_and_primes")) {
  check_sphere<double>(grid, half_of(ellipsoid(grid, {0, 0, 0}, {99, 99, 99}), grid), 5500);
}

TEST_CASE("lengths with large prime factors work in every kind of plan" * doctest::test_suite("spheres_and_primes")) {
  check_1d<ComplexFloat>(17, 5, {7, 1}, {7, 1}, true);
  check_1d<double>(2 * 101, 3, {1, 204}, {1, 102}, true);
  check_1d<Complex>(100003, 2, {1, 100003}, {1, 100003}, true);
  constexpr Sizes primes{17, 19, 23};
  check_3d<Complex>(primes, 2);
  check_3d<double>(primes, 2, CLSTREAM_FFT_PADDED);
  const std::vector<int> sphere = ellipsoid(primes, {0, 0, 0}, {4, 5, 6});
  check_sphere<Complex>(primes, sphere, 2);
  check_sphere<double>(primes, half_of(sphere, primes), 2);
}

TEST_CASE("work space is kept between transforms, and given up when memory is short") {
  const auto free_bytes = [] {
    size_t free = 0;
    size_t total = 0;
    OK(clstream_device_memory(nullptr, &free, &total));
    return free;
  };
  const auto run_short = [] {
    void* memory = nullptr;
    CHECK(clstream_memory_allocate(nullptr, size_t{1} << 60, &memory) == CLSTREAM_OUT_OF_MEMORY);
  };
  const Plan plan = make_plan<double>(clstream_fft_plan_3d, 0, Sizes{33, 2, 4}.data(), 1);
  const OnDevice spectrum(Values(17 * 2 * 4));
  const OnDevice signal(std::vector<double>(33 * 2 * 4));
  const TestStream stream;
  run_short();
  const size_t before = free_bytes();
  OK(clstream_fft_backward(stream, plan.get(), spectrum.get(), signal.get()));
  OK(clstream_stream_sync(stream));
  const size_t after_one = free_bytes();
  CHECK(after_one < before);
  for (int round = 0; round < 20; ++round) OK(clstream_fft_backward(stream, plan.get(), spectrum.get(), signal.get()));
  OK(clstream_stream_sync(stream));
  CHECK(free_bytes() == after_one);
  run_short();
  CHECK(free_bytes() == before);
}

TEST_CASE("bad plans are refused") {
  clstream_fft_plan* plan = nullptr;
  const auto plan_1d = [&](int length, int count, clstream_fft_layout layout, int type = complex_double) {
    return clstream_fft_plan_1d(nullptr, static_cast<clstream_type>(type), length, count, layout, layout, &plan);
  };
  check_failure(plan_1d(INT_MAX, 1, {1, 1}), CLSTREAM_UNSUPPORTED, {"clstream_fft_plan_1d", "2147483647", "2^29"});
  check_refusal(plan_1d(0, 1, {1, 1}), {"length 0"});
  check_refusal(plan_1d(8, -2, {1, 8}), {"-2 transforms"});
  check_refusal(plan_1d(8, 2, {-1, 8}), {"stride -1"});
  check_refusal(plan_1d(8, 2, {1, 0}), {"distance 0"});
  check_refusal(plan_1d(8, 3, {4, 14}), {"share elements"});
  check_refusal(plan_1d(8, 1, {1, 8}, 7), {"7 is no clstream_type"});

  constexpr Sizes huge{2048, 1024, 1024};
  check_failure(clstream_fft_plan_3d(nullptr, complex_double, 0, huge.data(), 1, &plan), CLSTREAM_UNSUPPORTED,
                {"2^31"});
  check_refusal(clstream_fft_plan_3d(nullptr, complex_double, CLSTREAM_FFT_PADDED, grid.data(), 1, &plan), {"flags"});
  check_refusal(clstream_fft_plan_3d(nullptr, complex_double, 0, nullptr, 1, &plan), {"sizes are null"});
  check_refusal(clstream_fft_plan_3d(nullptr, complex_double, 0, grid.data(), 1, nullptr), {"null"});

  const auto plan_sphere = [&](Sizes indices, int flags = 0, clstream_type type = complex_double) {
    return clstream_fft_plan_sphere(nullptr, type, flags, grid.data(), indices.data(), 3, &plan);
  };
  check_refusal(plan_sphere({4, grid_points, 5}), {"entry 1", "924", "0 to 923"});
  check_refusal(plan_sphere({4, 5, INT_MIN}, CLSTREAM_FFT_ONE_BASED), {"entry 3"});
  check_refusal(plan_sphere({0, 4, 5}, CLSTREAM_FFT_ONE_BASED), {"1 to 924"});
  check_refusal(plan_sphere({40, 5, 40}), {"entries 0 and 2", "40"});
  check_refusal(plan_sphere({1, 2, 13}, 0, CLSTREAM_DOUBLE), {"entries 0 and 2", "1 and 13", "mirror"});
  check_refusal(plan_sphere({800, 2, 800}, 0, CLSTREAM_DOUBLE), {"entries 0 and 2", "800 and 800"});
  CHECK(plan == nullptr);
}

TEST_CASE("bad transforms are refused, and write nothing") {
  Plan plan = make_plan<Complex>(clstream_fft_plan_3d, 0, grid.data(), 1);
  const Plan sphere = make_plan<Complex>(clstream_fft_plan_sphere, 0, grid.data(), Sizes{1, 2, 3}.data(), 3);
  const Plan unpadded = make_plan<double>(clstream_fft_plan_3d, 0, Sizes{33, 2, 4}.data(), 1);
  Values values = random_values(2 * grid_points);
  const OnDevice<Complex> memory(values);
  Complex* a = memory.get();
  Complex* b = a + grid_points;

  check_refusal(clstream_fft_forward(nullptr, plan.get(), a, b + 1), {"clstream_fft_forward", "the spectrum"});
  check_refusal(clstream_fft_backward(nullptr, plan.get(), a, values.data()), {"the signal"});
  check_refusal(clstream_fft_forward(nullptr, plan.get(), a + 1, b), {"overlap"});
  check_refusal(clstream_fft_forward(nullptr, plan.get(), b, reinterpret_cast<double*>(a) + 1), {"whole number"});
  check_refusal(clstream_fft_forward(nullptr, unpadded.get(), a, a), {"CLSTREAM_FFT_PADDED"});
  check_refusal(clstream_fft_forward(nullptr, sphere.get(), a, b), {"is a sphere plan"});
  check_refusal(clstream_fft_forward(nullptr, nullptr, a, b), {"plan is null"});

  check_refusal(clstream_fft_from_sphere(nullptr, plan.get(), 1, a, 3, b), {"not a sphere plan"});
  check_refusal(clstream_fft_from_sphere(nullptr, sphere.get(), 2, a, 3, b), {"the grids"});
  check_refusal(clstream_fft_from_sphere(nullptr, sphere.get(), 1, a, 2, b), {"distance 2"});
  check_refusal(clstream_fft_to_sphere(nullptr, sphere.get(), -1, b, a, 3), {"-1 bands"});
  check_refusal(clstream_fft_to_sphere(nullptr, sphere.get(), 1, b, b - 2, 3), {"overlap"});
  OK(clstream_fft_to_sphere(nullptr, sphere.get(), 0, nullptr, nullptr, 0));

  const clstream_fft_plan* stale = plan.get();
  plan.reset();
  check_refusal(clstream_fft_forward(nullptr, stale, a, b), {"destroyed"});
  CHECK(memory.read() == values);
}
