// Cases that are small enough for a simulator, which .ci/drivers runs under Oclgrind's race detector.
#include <clstream/dbcsr.h>
#include <clstream/fft.h>
#include <clstream/gemm.h>

#include <algorithm>
#include <climits>
#include <clstream/clstream.hpp>
#include <numeric>

#include "ops/dense/native_calls.hpp"
#include "ops/grid/reference.hpp"
#include "problem.hpp"

TEST_CASE("clean: batches of one shape and of many, with teams that share a C") {
  solve_and_check(Problem({CLSTREAM_DOUBLE, {5}, {13}, {19}, 40, Order::short_runs, INT_MAX}));
  solve_and_check(Problem({CLSTREAM_DOUBLE, {37}, {9}, {3}, 9, Order::one_c}));
  solve_and_check(Problem({CLSTREAM_DOUBLE, {3, 16}, {2, 11}, {1, 9}, 40, Order::shuffled}));
  solve_and_check(Problem({CLSTREAM_COMPLEX_DOUBLE, {3, 35}, {2, 33}, {5}, 12, Order::sorted, INT_MAX}));
}

TEST_CASE("threads: what DBCSR has built in the background waits to be asked for") {
  const auto count_threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  OK(c_dbcsr_acc_set_active_device(0));
  const auto before = count_threads();
  OK(c_dbcsr_acc_init());
  CHECK(count_threads() == before);
  OK(clstream_compiler_sync());
  solve_and_check(Problem({CLSTREAM_DOUBLE, {3}, {7}, {2}, 24}));
}

TEST_CASE("clean: transposes and norms") {
  constexpr int m = 7;
  constexpr int n = 19;
  constexpr int count = 70;  // more than there are groups, so that each uses its scratch memory again
  std::vector<double> data(size_t{m} * n * count);
  std::iota(data.begin(), data.end(), 0);
  std::vector<int> offsets(count);
  for (int i = 0; i < count; ++i) offsets[i] = i * m * n;
  const OnDevice blocks(data);
  const OnDevice list(offsets);
  const OnDevice norms(std::vector(1, 0.0F));
  OK(clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, m, n, blocks.get(), list.get(), count));
  OK(clstream_blocks_squared_norms(nullptr, CLSTREAM_DOUBLE, blocks.get(), list.get(),
                                   OnDevice(std::vector{m * n}).get(), 1, norms.get()));
  CHECK(blocks.read()[offsets.back() + 1] == offsets.back() + m);
  CHECK(norms.read()[0] == std::inner_product(data.begin(), data.begin() + m * n, data.begin(), 0.0));
}

// Oclgrind holds all buffers of a launch against the 64 KiB of constant memory that OpenCL promises.
TEST_CASE("clean: tables that fill the constant memory") {
  const auto kernel = clstream::Program::from_source(
                          "kernel void k(global int* x, constant int* t, constant int* u) { *x = t[9] + u[9]; }")
                          .kernel("k");
  const clstream::Buffer<int> x(1);
  kernel(1, x, clstream::Buffer(std::vector(10'000, 40)), clstream::Buffer(std::vector(6384, 2)));
  CHECK(x.to_vector()[0] == 42);
}

// The library groups only batches that would take a simulator hours, so this launches the kernels itself.
TEST_CASE("clean: grouping by C") {
  constexpr int items = 32;
  constexpr int slots = 128;
  constexpr int count = 300;
  struct {
    int64_t first;
    int count, stride, c_field, bin_width;
  } const arguments{0, count, 3, 2, 1};
  std::vector<int> records;
  for (int i = 0; i < count; ++i) records.insert(records.end(), {i, i, i * i % 101});
  const clstream::Buffer on_device(records);
  const clstream::Buffer counters(std::vector(slots + 1, 0));
  const clstream::Buffer<int> scratch(records.size() + count + slots);
  const auto program = clstream::Program::from_source("#include <common.h>\n#include <batch/group_by_c.cl>",
                                                      {{"ITEMS=32", "BINS=127"}, {"src/kernels"}});
  program.kernel("count_bins")({count, items}, arguments, on_device, counters, scratch);
  program.kernel("place_records")({count, items}, arguments, on_device, scratch);
  const auto grouped = scratch.subspan(0, records.size()).to_vector();
  int runs = 1;
  for (size_t i = 5; i < grouped.size(); i += 3) runs += grouped[i] != grouped[i - 3] ? 1 : 0;
  CHECK(runs == 51);  // the squares modulo 101
}

TEST_CASE("clean: the GEMM's plain tile") {
  constexpr int m = 70;
  constexpr int n = 9;
  constexpr int k = 21;
  const OnDevice a(std::vector(size_t{m} * k, 2.0));
  const OnDevice b(std::vector(size_t{k} * n, 3.0));
  const OnDevice c(std::vector(size_t{m} * n, 1.0));
  OK(clstream_gemm(nullptr, CLSTREAM_DOUBLE, 'N', 'T', m, n, k, {1, 0}, a.get(), m, b.get(), n, {1, 0}, c.get(), m));
  CHECK(c.read() == std::vector(size_t{m} * n, 1 + 6.0 * k));
}

TEST_CASE("FFT: the any-length kernel, in place and with a last group that is not full") {
  constexpr int length = 60;
  constexpr int lines = 11;
  clstream_fft_plan* plan = nullptr;
  OK(clstream_fft_plan_1d(nullptr, CLSTREAM_COMPLEX_DOUBLE, length, lines, {lines, 1}, {lines, 1}, &plan));
  const OnDevice data(std::vector<std::complex<double>>(size_t{length} * lines, 1));
  OK(clstream_fft_forward(nullptr, plan, data.get(), data.get()));
  const auto spectra = data.read();
  for (int i = 0; i < length * lines; ++i) CHECK(std::abs(spectra[i] - (i < lines ? 1.0 * length : 0)) < 1e-12);
  OK(clstream_fft_destroy(plan));
}

TEST_CASE("GRID: each way to find the Gaussian, with masks, forces and the virial") {
  check_against_reference(TestSystem({.max_l = 0, .tasks = 6, .most_steps = 3, .distributed = true}));
  check_against_reference(TestSystem({.shape = CellShape::skew, .max_l = 0, .tasks = 6, .most_steps = 3}));
  check_against_reference(TestSystem({.shape = CellShape::skew, .max_l = 0, .tasks = 3, .decay = 3000}), 100, 0);
}

// The self-test comes first, at an order past a group and two panels.
TEST_CASE("dense: eigenvectors, a factor and its inverse") {
  const bool is_complex = std::getenv("COMPLEX") != nullptr;
  const NativeCalls calls{is_complex, is_complex ? 'U' : 'L'};
  Maker make(is_complex, 1);
  for (const std::string& kind : hermitian_kinds) calls.check_eigenvectors(make.hermitian(kind, 6));
  calls.check_factor_and_inverse(make.positive_definite(9, 10));
}

TEST_CASE("racy: an add that is not atomic") {
  const clstream::Buffer sum(std::vector{0});
  clstream::Program::from_source("kernel void add(global int* sum) { *sum += 1; }").kernel("add")({8, 2}, sum);
  CHECK(sum.to_vector()[0] > 0);
}
