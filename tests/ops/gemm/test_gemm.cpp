// libclstream-gemm on device memory, and the checks of its arguments.
#include <regex>

#include "cases.hpp"
#include "child.hpp"

namespace {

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

TEST_CASE("AMD's tile is right, by its stand-in if need be" * doctest::test_suite("sweep")) {
  const std::string output = run_passing_child("on the device", {"CLSTREAM_KERNELS=mfma"});
  CHECK(occurrences(output, "portable kernels") == 0);
}

TEST_CASE("every kernel family is right for every type, op and edge") {
  run_passing_child("on the device");
  run_passing_child("on the device", {"CLSTREAM_KERNELS=portable"});
  if (family_name() == "mma") run_passing_child("on the device", {"CLSTREAM_KERNELS=mma-sm80"});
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
