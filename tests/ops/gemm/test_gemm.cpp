// libclstream-gemm against a plain loop.
#include <clstream/gemm.h>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <regex>
#include <thread>

#include "child.hpp"
#include "problem.hpp"
#include "repeats.hpp"
#include "sweep.hpp"

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const void*,
                       const int*, const void*, const int*, const double*, void*, const int*);

namespace {

struct Stored {
  int rows, columns, ld;
  std::vector<Number> values;

  // The gaps between the columns hold `gap`.
  Stored(clstream_type type, char op, int height, int width, Number gap, std::mt19937& random)
      : rows(op == 'N' ? height : width),
        columns(op == 'N' ? width : height),
        ld(std::max(rows, 1) + int(random() % 3)),
        values(size_t(ld) * columns + 1, gap) {
    for (int j = 0; j < columns; ++j)
      std::generate_n(&values[size_t(j) * ld], rows, [&] { return random_number(type, random); });
  }

  [[nodiscard]] Number at(char op, int i, int j) const {
    const Number value = op == 'N' ? values[size_t(j) * ld + i] : values[size_t(i) * ld + j];
    return op == 'C' ? std::conj(value) : value;
  }
};

struct Case {
  clstream_type type;
  char op_a, op_b;
  int m, n, k;
  Number alpha = is_complex(type) ? Number(0.5, -1.25) : -0.75;
  Number beta = is_complex(type) ? Number(-0.25, 2) : 1.5;
  double magnitude = 1;  // of the result
  std::mt19937 random{unsigned(m * 10007 + n * 101 + k)};
  Stored a{type, op_a, m, k, NAN, random}, b{type, op_b, k, n, NAN, random}, c{type, 'N', m, n, 7, random};

  [[nodiscard]] Number expected(int i, int j) const {
    Number sum = 0;
    for (int l = 0; alpha != 0.0 && l < k; ++l) {
      const Number x = a.at(op_a, i, l);
      const Number y = b.at(op_b, l, j);
      sum += is_complex(type) ? x * y : x.real() * y.real();
    }
    return (is_complex(type) ? alpha * sum : alpha.real() * sum.real()) + (beta == 0.0 ? 0 : beta * c.at('N', i, j));
  }

  void check_result(const Bytes& bytes) const {
    INFO("type ", type, ", ", op_a, op_b, " ", m, "x", n, "x", k);
    const auto result = decode(bytes, type);
    const bool single = type == CLSTREAM_FLOAT || type == CLSTREAM_COMPLEX_FLOAT;
    const double tolerance = (single ? 3e-7 : 6e-16) * (k + 10) * magnitude;
    int wrong = 0;
    for (size_t at = 0; at < result.size(); ++at) {
      const int i = int(at % c.ld);
      const int j = int(at / c.ld);
      const Number want = i < m && j < n ? expected(i, j) : c.values[at];
      const bool both_nan = std::isnan(want.real()) && std::isnan(result[at].real());
      wrong += both_nan || result[at] == want || std::abs(result[at] - want) <= tolerance ? 0 : 1;
    }
    CHECK(wrong == 0);
  }

  [[nodiscard]] Bytes on_device(clstream_stream* stream = nullptr) const {
    const size_t lead = element_bytes(type);
    const OnDevice on_a(encode(a.values, type), lead);
    const OnDevice on_b(encode(b.values, type), 3 * lead);
    const OnDevice on_c(encode(c.values, type), lead);
    OK(clstream_gemm(stream, type, op_a, op_b, m, n, k, {alpha.real(), alpha.imag()}, on_a.get(), a.ld, on_b.get(),
                     b.ld, {beta.real(), beta.imag()}, on_c.get(), c.ld));
    return on_c.read(stream);
  }

  [[nodiscard]] Bytes by_dgemm() const {
    Bytes result = encode(c.values, type);
    const std::array factors{alpha.real(), beta.real()};
    dgemm_(&op_a, &op_b, &m, &n, &k, factors.data(), encode(a.values, type).data(), &a.ld,
           encode(b.values, type).data(), &b.ld, &factors[1], result.data(), &c.ld);
    return result;
  }

  [[nodiscard]] Bytes on_host() const {
    Bytes result = encode(c.values, type);
    OK(clstream_gemm_host(type, op_a, op_b, m, n, k, {alpha.real(), alpha.imag()}, encode(a.values, type).data(), a.ld,
                          encode(b.values, type).data(), b.ld, {beta.real(), beta.imag()}, result.data(), c.ld));
    return result;
  }

  void check_on_device(clstream_stream* stream = nullptr) const { check_result(on_device(stream)); }
  void check_on_host() const { check_result(on_host()); }
};

template <class Check>
void for_telling_cases(const Check& check) {
  std::mt19937 random(6);
  const auto size = [&] { return 1 + int(random() % 150); };
  for (const clstream_type type : all_types) {
    check(Case{type, 'N', 'N', 257, 259, 17});
    for (const char op_a : {'N', 'T', 'C'}) {
      for (const char op_b : {'N', 'T', 'C'}) check(Case{type, op_a, op_b, size(), size(), size()});
    }
    check(Case{type, 'N', 'N', 1, 1, 1});
    check(Case{type, 'C', 'N', 3, 5, 20011});
    check(Case{type, 'N', 'T', 5, 3, 0});
    Case ignores_c{type, 'N', 'T', 9, 7, 600, 1, 0};
    std::fill_n(ignores_c.c.values.begin(), 9, NAN);
    check(ignores_c);
    Case ignores_a{type, 'T', 'N', 9, 7, 5, 0};
    std::ranges::fill(ignores_a.a.values, NAN);
    check(ignores_a);
  }
  Case not_finite{CLSTREAM_DOUBLE, 'N', 'N', 13, 11, 5};
  not_finite.a.values[4 * not_finite.a.ld + 12] = INFINITY;
  not_finite.b.values[0] = NAN;
  check(not_finite);
  // alpha times either factor alone would overflow, or vanish.
  for (const double scale : {1e200, 1e-200}) {
    for (const bool is_a : {true, false}) {
      Case extreme{CLSTREAM_DOUBLE, 'T', 'N', 5, 3, 600, scale, 0};
      for (Number& value : (is_a ? extreme.a : extreme.b).values) value *= scale;
      for (Number& value : (is_a ? extreme.b : extreme.a).values) value /= scale;
      extreme.magnitude = scale;
      check(extreme);
    }
  }
  check(Case{CLSTREAM_DOUBLE, 'N', 'T', 70001, 3, 2});
  check(Case{CLSTREAM_DOUBLE, 'T', 'N', 2, 8201, 3});
  check(Case{CLSTREAM_DOUBLE, 'T', 'N', 2, 1, 1500007});
}

// Against the GEMM's reference. The other triangle and the diagonal's imaginary parts start as NaN.
void check_herk(clstream_type type, char triangle, char op, int n, int k, double beta) {
  INFO("type ", type, ", ", triangle, op, " ", n, "x", k);
  Case full{type, op, op == 'N' ? 'C' : 'N', n, n, k, -0.75, beta};
  full.b = full.a;
  const auto is_inside = [&](int i, int j) { return i < n && j < n && (triangle == 'L' ? i >= j : i <= j); };
  const int ld = full.c.ld;
  std::vector<Number> given(full.c.values.size(), NAN);
  for (int at = 0; at < std::ssize(given); ++at) {
    if (is_inside(at % ld, at / ld) && beta != 0) given[at] = full.c.values[at];
    if (at % ld == at / ld) full.c.values[at].imag(0), given[at].imag(is_complex(type) && at / ld < n ? NAN : 0);
  }
  const OnDevice a(encode(full.a.values, type));
  const OnDevice c(encode(given, type));
  OK(clstream_herk(nullptr, type, triangle, op, n, k, -0.75, a.get(), full.a.ld, beta, c.get(), ld));
  const auto found = decode(c.read(), type);
  const double tolerance = (type == CLSTREAM_FLOAT || type == CLSTREAM_COMPLEX_FLOAT ? 1e-6 : 2e-15) * (k + 10);
  int wrong = 0;
  for (int at = 0; at < std::ssize(found); ++at) {
    const int i = at % ld;
    const int j = at / ld;
    const bool is_right =
        is_inside(i, j) ? std::abs(found[at] - full.expected(i, j)) <= tolerance && (i != j || found[at].imag() == 0)
                        : std::isnan(found[at].real());
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

std::string preloaded_blas() { return "LD_PRELOAD=" + built_file("../src/libclstream-blas.so.1"); }

}  // namespace

CHILD_CASE("on the device") {
  for_telling_cases([](const Case& one) { one.check_on_device(); });
  for (const clstream_type type : all_types) {
    for (const char triangle : {'L', 'U'}) {
      check_herk(type, triangle, 'N', 261, 9, 1.5);
      check_herk(type, triangle, 'C', 6, 1201, 0);
      check_herk(type, triangle, 'C', 7, 0, -2);
    }
  }
  // Cut into pieces, some of which lie outside the triangle.
  if (device_info().is_gpu != 0) check_herk(CLSTREAM_COMPLEX_FLOAT, 'L', 'N', 4101, 2, 1);
}

CHILD_CASE("a GEMM and a Hermitian update to report") {
  Case{CLSTREAM_DOUBLE, 'T', 'N', 30, 20, 10}.check_on_device();
  check_herk(CLSTREAM_DOUBLE, 'U', 'N', 5, 3, 1);
}

TEST_CASE("the summary and the timeline show calls on the device with their sizes and rates") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  const std::string summary =
      run_passing_child("a GEMM and a Hermitian update to report", {"CLSTREAM_VERBOSE=1", "CLSTREAM_TRACE=" + trace});
  CHECK(std::regex_search(summary, std::regex(R"(DGEMM TN 30x20x10 +device +1 +1 +0\.000 +\d+\.\d)")));
  check_mentions(read_file(trace), {"DGEMM TN 30x20x10", "DSYRK NC 5x5x3", "GFLOP/s"});
}

TEST_CASE("a Hermitian update refuses what BLAS does") {
  const OnDevice memory(std::vector<Number>(8));
  const auto herk = [&](char triangle, char op, int ldc) {
    return clstream_herk(nullptr, CLSTREAM_COMPLEX_DOUBLE, triangle, op, 2, 2, 1, memory.get(), 2, 0, memory.get() + 4,
                         ldc);
  };
  check_failure(herk('X', 'N', 2), CLSTREAM_INVALID_ARGUMENT, {"'X'", "neither L nor U"});
  check_failure(herk('l', 'T', 2), CLSTREAM_INVALID_ARGUMENT, {"'T'", "N or C"});
  check_failure(herk('u', 'n', 1), CLSTREAM_INVALID_ARGUMENT, {"ldc"});
}

TEST_CASE("a C that shares an element with A or B is refused, but another block of the same matrix is not") {
  const std::vector<double> given{1, 2, 0, 0, 3, 4, 0, 0};
  const OnDevice matrix(given);
  const double* const top = matrix.get();
  const auto square_into = [&](int row) {
    return clstream_gemm(nullptr, CLSTREAM_DOUBLE, 'N', 'N', 2, 2, 2, {1, 0}, top, 4, top, 4, {}, matrix.get() + row,
                         4);
  };
  check_failure(square_into(1), CLSTREAM_INVALID_ARGUMENT, {"A at", "overlaps C", "2 x 2", "of 4"});
  check_failure(clstream_herk(nullptr, CLSTREAM_DOUBLE, 'L', 'N', 2, 2, 1, top, 4, 0, matrix.get(), 4),
                CLSTREAM_INVALID_ARGUMENT, {"overlaps C"});
  std::vector<double> host = given;
  check_failure(
      clstream_gemm_host(CLSTREAM_DOUBLE, 'N', 'N', 2, 2, 2, {1, 0}, given.data(), 4, host.data(), 4, {}, &host[1], 4),
      CLSTREAM_INVALID_ARGUMENT, {"B at", "overlaps C"});
  CHECK(matrix.read() == given);
  OK(square_into(2));
  CHECK(matrix.read() == std::vector<double>{1, 2, 7, 10, 3, 4, 15, 22});
}

CHILD_CASE("on the host") {
  for_telling_cases([](const Case& one) { one.check_on_host(); });
}

CHILD_CASE("through dgemm_ and then in a forked process") {
  for_telling_cases([](const Case& one) {
    if (one.type == CLSTREAM_DOUBLE) one.check_result(one.by_dgemm());
  });
  const Case exact{CLSTREAM_DOUBLE, 'N', 'N', 20, 20, 1, 1, 0};
  const Bytes before = exact.by_dgemm();
  const pid_t child = fork();
  if (child == 0) _exit(exact.by_dgemm() == before ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

CHILD_CASE("from many threads") {
  std::vector<std::jthread> threads(6);
  for (int t = 0; t < std::ssize(threads); ++t) {
    threads[t] = std::jthread([t] {
      const TestStream stream;
      for (int i = 0; i < 10; ++i) {
        const Case one{CLSTREAM_DOUBLE, 'N', 'T', 40 + t, 30 + i, 50};
        one.check_on_host();
        one.check_result(one.by_dgemm());
        one.check_on_device(t % 2 == 0 ? nullptr : static_cast<clstream_stream*>(stream));
      }
    });
  }
}

CHILD_CASE("a conjugated product") { Case{CLSTREAM_COMPLEX_DOUBLE, 'C', 'N', 6, 7, 4}.check_on_host(); }

CHILD_CASE("larger than the device's memory") {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  OK(clstream_device_memory(nullptr, &free_bytes, &total_bytes));
  REQUIRE(total_bytes < 600 * 700 * sizeof(Number));
  Case{CLSTREAM_COMPLEX_DOUBLE, 'C', 'N', 600, 700, 40}.check_on_host();
}

CHILD_CASE("repeating products") {
  // Its depth is split among the cores. Thirds, since sums of the random numbers themselves could be exact.
  Case deep{CLSTREAM_DOUBLE, 'T', 'N', 9, 7, 20011};
  for (Number& value : deep.a.values) value /= 3;
  CHECK(count_distinct_results([&] { return deep.on_device(); }) == 1);
  deep.check_on_device();
  Case ample{CLSTREAM_DOUBLE, 'N', 'T', 1000, 1000, 1001};
  for (Number& value : ample.a.values) value /= 3;
  CHECK(count_distinct_results([&] { return ample.on_host(); }) == 1);
  Case{CLSTREAM_DOUBLE, 'N', 'N', 400, 400, 300}.check_on_host();
}

CHILD_CASE("failing each call and command") {
  // Four columns of C make a parcel, so that a failure can come when some are done and others are not.
  constexpr int m = 65000;
  constexpr int n = 9;
  const auto job = [] {
    const std::vector<double> ones(m, 1);
    std::vector<double> c(size_t{m} * n, 2);
    const int status = clstream_gemm_host(CLSTREAM_DOUBLE, 'N', 'N', m, n, 1, {5, 0}, ones.data(), m, ones.data(), 1,
                                          {3, 0}, c.data(), m);
    return status == 0 && std::ranges::count(c, 11) == std::ssize(c) ? Verdict::right : Verdict::wrong_result;
  };
  for (const layer::Fault fault : {layer::Fault::call, layer::Fault::command}) CHECK(sweep(fault, job).right > 10);
}

TEST_CASE("wherever the device fails, the CPU computes what is missing, once" * doctest::test_suite("sweep")) {
  const std::string output =
      run_passing_child("failing each call and command", posing_as("cpu", {"CLSTREAM_GEMM_SPLIT=1"}));
  CHECK(occurrences(output, "GEMMs run on the CPU from here on") > 20);
}

TEST_CASE("on request products repeat, and their size alone decides where they run" * doctest::test_suite("sweep")) {
  const std::string output =
      run_passing_child("repeating products", posing_as("gpu", {"CLSTREAM_REPRODUCIBLE=1", "CLSTREAM_VERBOSE=1"}));
  check_mentions(output, {"1000x1000x1001", "100% device", "400x400x300             CPU"});
}

TEST_CASE("AMD's tile is right, by its stand-in if need be" * doctest::test_suite("sweep")) {
  const std::string output = run_passing_child("on the device", {"CLSTREAM_KERNELS=mfma"});
  CHECK(occurrences(output, "portable kernels") == 0);
}

TEST_CASE("the pipeline waits for all that it needs") {
  run_passing_child("on the host", posing_as("gpu", {"CLSTREAM_GEMM_SPLIT=1", "TEST_DRIVER_HOLDS=1"}));
}

TEST_CASE("every kernel family is right for every type, op and edge") {
  run_passing_child("on the device");
  run_passing_child("on the device", {"CLSTREAM_KERNELS=portable"});
  if (family_name() == "mma") run_passing_child("on the device", {"CLSTREAM_KERNELS=mma-sm80"});
}

TEST_CASE("a second process does not test the kernels again") {
  const TemporaryFolder cache;
  const Environment logged{"CLSTREAM_VERBOSE=3", "CLSTREAM_GEMM_SPLIT=1",
                           "CLSTREAM_CACHE_DIR=" + cache.path().string()};
  CHECK(occurrences(run_passing_child("a conjugated product", logged), "self-test") > 0);
  CHECK(occurrences(run_passing_child("a conjugated product", logged), "self-test") == 0);
}

TEST_CASE("miscompiled kernels are caught, and then the CPU computes") {
  Environment environment = misreading("conjugate ? -element[1]", "conjugate ? element[1]");
  environment.push_back("CLSTREAM_GEMM_SPLIT=1");
  check_mentions(run_passing_child("a conjugated product", environment), {"self-test gave a wrong result"});
}

TEST_CASE("host arrays are right at every share, which the summary shows") {
  for (const auto& [share, shown] : {std::pair{"1", "100% device"}, {" 0,5 ", "50% device"}, {"25%", "25% device"}}) {
    const std::string output =
        run_passing_child("on the host", {std::string("CLSTREAM_GEMM_SPLIT=") + share, "CLSTREAM_VERBOSE=1"});
    check_mentions(output, {"ZGEMM NN 257x259x17", shown});
    CHECK(occurrences(output, "on the CPU") == 0);
  }
  CHECK(occurrences(run_passing_child("on the host", {"CLSTREAM_VERBOSE=1"}), "device 0:") == 0);
}

TEST_CASE("matrices larger than the device's memory go through in blocks") {
  const Environment small = posing_as("small_gpu", {"CLSTREAM_GEMM_SPLIT=1"});
  CHECK(occurrences(run_passing_child("larger than the device's memory", small), "on the CPU") == 0);
}

TEST_CASE("threads may share the libraries") {
  run_passing_child("from many threads", {"CLSTREAM_GEMM_SPLIT=0.5", preloaded_blas()});
}

TEST_CASE("preloaded, the BLAS library keeps the rules and shows in the timeline") {
  const TemporaryFolder folder;
  const std::string timeline = folder.path() / "trace.json";
  const std::string name = "through dgemm_ and then in a forked process";
  check_mentions(run_passing_child(name, {preloaded_blas(), "CLSTREAM_GEMM_SPLIT=0.5", "CLSTREAM_TRACE=" + timeline}),
                 {"forked process"});
  check_mentions(read_file(timeline), {"DGEMM NN 257x259x17", "50% device", "\"multiply\""});
  const std::string output = run_passing_child(name, {preloaded_blas(), "CLSTREAM_GEMM_SPLIT=half"});
  check_mentions(output, {"GEMMs run on the CPU", "CLSTREAM_GEMM_SPLIT=\"half\""});
  CHECK(occurrences(output, "clstream: ") == 1);
}

TEST_CASE("with no device the CPU computes, and one line says so") {
  const Environment no_driver{"CLSTREAM_GEMM_SPLIT=1", "OCL_ICD_VENDORS=/nonexistent", "OCL_ICD_FILENAMES="};
  const std::string output = run_passing_child("on the host", no_driver);
  check_mentions(output, {"GEMMs run on the CPU", "no OpenCL device"});
  CHECK(occurrences(output, "clstream: ") == 1);
}

TEST_CASE("bad arguments are refused by name") {
  const OnDevice<double> memory(std::vector<double>(12));
  std::vector<double> host(12);
  const auto multiply = [&](char op, int m, const double* a, int lda, clstream_scalar beta = {1, 0}) {
    return clstream_gemm(nullptr, CLSTREAM_DOUBLE, op, 'n', m, 2, 2, {1, 0}, a, lda, memory.get() + 4, 2, beta,
                         memory.get() + 8, 2);
  };
  check_failure(multiply('X', 2, memory.get(), 2), CLSTREAM_INVALID_ARGUMENT, {"an op is none", "'X'"});
  check_failure(multiply('n', -1, memory.get(), 2), CLSTREAM_INVALID_ARGUMENT, {"negative", "-1 x 2 x 2"});
  check_failure(multiply('n', 2, memory.get(), 1), CLSTREAM_INVALID_ARGUMENT, {"lda is less"});
  check_failure(multiply('n', 2, memory.get(), 11), CLSTREAM_INVALID_ARGUMENT, {"A 0x", "out of range"});
  check_failure(multiply('n', 2, host.data(), 2), CLSTREAM_INVALID_ARGUMENT, {"A 0x", "not a device pointer"});
  check_failure(multiply('n', 2, memory.get(), 2, {1, 1}), CLSTREAM_INVALID_ARGUMENT, {"beta", "real"});
  OK(multiply('t', 0, nullptr, 2));
  check_failure(clstream_gemm_host(CLSTREAM_DOUBLE, 'N', 'N', 2, 2, 2, {1, 0}, host.data(), 2, memory.get(), 2, {0, 0},
                                   &host[8], 2),
                CLSTREAM_INVALID_ARGUMENT, {"B is a device pointer"});
  check_mentions(run_child("on the host", {"CLSTREAM_GEMM_SPLIT=1.5"}).output,
                 {"CLSTREAM_GEMM_SPLIT=\"1.5\"", "0 to 1"});
}
