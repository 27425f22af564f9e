// What the dense op does with bad input, and with a failing device.
#include <cfloat>
#include <clstream/dense.hpp>

#include "child.hpp"
#include "native_calls.hpp"
#include "sweep.hpp"

namespace {

constexpr clstream_type real = CLSTREAM_DOUBLE;
const NativeCalls lower{false, 'L'};

Verdict verdict_of_a_small_pair() try {
  constexpr int order = 3;
  Maker make(false, 1);
  const Dense a = make.hermitian("random", order);
  const Dense b = make.positive_definite(order, 2);
  Stored vectors(false, 'A', a);
  const clstream::Buffer on_a(vectors.reals);
  const clstream::Buffer on_b(Stored(false, 'L', b).reals);
  const clstream::Buffer<double> values(order);
  const clstream::Matrix<double> matrix(on_a, order, order, vectors.ld);
  clstream::hegv<double>('L', matrix, {on_b, order, order, vectors.ld}, values, matrix);
  vectors.reals = on_a.to_vector();
  return eigen_ratio(a, b, values.to_vector(), vectors.read()) < eigen_threshold ? Verdict::right
                                                                                 : Verdict::wrong_result;
} catch (const clstream::Error& error) {
  return error.status() == CLSTREAM_INVALID_ARGUMENT ? Verdict::unclear_error : Verdict::clear_error;
}

}  // namespace

CHILD_CASE("a small pair") { CHECK(verdict_of_a_small_pair() == Verdict::right); }

CHILD_CASE("failing each call and command of a small pair") {
  for (const layer::Fault fault : {layer::Fault::call, layer::Fault::command})
    CHECK(sweep(fault, verdict_of_a_small_pair).clear_errors > 50);
}

CHILD_CASE("a factor from miscompiled kernels") {
  const DeviceMatrix a = lower.half(identity(3));
  check_failure(clstream_potrf(nullptr, real, 'L', 3, a.get(), a.host.ld, nullptr), CLSTREAM_BUILD_FAILED,
                {"self-test"});
}

TEST_SUITE_BEGIN("dense");

TEST_CASE("bad arguments are refused with their values") {
  const DeviceMatrix a = lower.whole(identity(4));
  const DeviceMatrix b = lower.whole(identity(4));
  double on_host = 1;
  check_refusal(clstream_potrf(nullptr, CLSTREAM_FLOAT, 'L', 4, a.get(), 7, nullptr), {"float", "double"});
  check_refusal(clstream_potrf(nullptr, real, 'X', 4, a.get(), 7, nullptr), {"triangle", "'X'"});
  check_refusal(clstream_potri(nullptr, real, 'L', -4, a.get(), 7), {"order is -4"});
  check_refusal(clstream_potri(nullptr, real, 'L', 4, a.get(), 3), {"leading dimension of A is 3", "4 rows"});
  check_refusal(clstream_potri(nullptr, real, 'L', 7, a.get(), 7), {"A"});
  check_refusal(clstream_potri(nullptr, real, 'L', INT_MAX, a.get(), INT_MAX), {"A"});
  check_refusal(clstream_potri(nullptr, real, 'L', 1, &on_host, 1), {"A"});
  check_refusal(clstream_potri(nullptr, CLSTREAM_COMPLEX_DOUBLE, 'L', 1, a.get() + 1, 1), {"A", "16"});
  const auto solve = [&](const char* letters, clstream_scalar alpha, double* to) {
    return clstream_trsm(nullptr, real, letters[0], 'L', letters[1], letters[2], 4, 2, alpha, a.get(), 7, to, 7);
  };
  check_refusal(solve("XNN", {1, 0}, b.get()), {"side", "'X'"});
  check_refusal(solve("lHn", {1, 0}, b.get()), {"op", "'H'"});
  check_refusal(solve("ltT", {1, 0}, b.get()), {"diagonal", "'T'"});
  check_refusal(solve("LNN", {1, 2}, b.get()), {"alpha", "imaginary"});
  check_refusal(solve("LNN", {NAN, 0}, b.get()), {"alpha", "nan"});
  check_refusal(solve("LNN", {1, 0}, a.get() + 7), {"B", "overlap"});
  check_refusal(clstream_heev(nullptr, real, 'L', 4, a.get(), 7, nullptr, b.get(), 7), {"the values"});
  check_refusal(clstream_heev(nullptr, real, 'L', 4, a.get(), 7, b.get(), b.get(), 7), {"the values", "overlap"});
  CHECK((a.is_unchanged() && b.is_unchanged()));
}

TEST_CASE("empty problems need no memory, and an alpha of 0 reads none") {
  OK(clstream_hegv(nullptr, real, 'L', 0, nullptr, 1, nullptr, 1, nullptr, nullptr, 1, nullptr));
  OK(clstream_trsm(nullptr, real, 'L', 'L', 'N', 'N', 3, 0, {1, 0}, nullptr, 3, nullptr, 3));
  const DeviceMatrix b = lower.whole(Complex(NAN) * identity(3));
  OK(clstream_trsm(nullptr, real, 'L', 'L', 'N', 'N', 3, 3, {}, nullptr, 3, b.get(), b.host.ld));
  CHECK(norm_of(b.read()) == 0);
  const DeviceMatrix c = lower.whole(identity(3));
  OK(clstream_hemm(nullptr, real, 'L', 'L', 3, 3, {}, nullptr, 3, nullptr, 3, {2, 0}, c.get(), c.host.ld));
  CHECK(norm_of(c.read() - 2.0 * identity(3)) == 0);
}

TEST_CASE("a matrix that is not positive definite stays as it is, and its first bad minor is named") {
  for (const int minor : {1, 40, 64, 65, 100}) {
    Dense dense = identity(100);
    dense(99, 99) = dense(minor - 1, minor - 1) = minor == 40 ? 0 : -2;
    const DeviceMatrix a = lower.half(identity(100));
    const DeviceMatrix b = lower.half(dense);
    const OnDevice values(std::vector<double>(100));
    int found = 0;
    check_refusal(
        clstream_potrf(nullptr, real, 'L', 100, b.get(), b.host.ld, &found),
        {"A is not positive definite", "order " + std::to_string(minor), minor == 40 ? "pivot 0" : "pivot -2"});
    CHECK(std::exchange(found, 0) == minor);
    check_refusal(
        clstream_hegv(nullptr, real, 'L', 100, a.get(), 103, b.get(), 103, values.get(), a.get(), 103, &found),
        {"B is not positive definite"});
    CHECK((found == minor && a.is_unchanged() && b.is_unchanged()));
  }
}

TEST_CASE("NaN and infinity are named with their column, and nothing is written") {
  for (const double poison : {double{NAN}, -HUGE_VAL}) {
    Dense dense = identity(70);
    dense(69, 41) = poison;
    const DeviceMatrix bad = lower.whole(dense);
    const DeviceMatrix good = lower.whole(identity(70));
    const OnDevice values(std::vector<double>(70));
    const auto check = [&](int status, const std::string& role) {
      check_refusal(status, {role + (std::isnan(poison) ? " has a NaN" : " has an infinity") + " in column 42"});
      CHECK((bad.is_unchanged() && good.is_unchanged()));
    };
    check(clstream_potrf(nullptr, real, 'L', 70, bad.get(), 73, nullptr), "A");
    check(clstream_potri(nullptr, real, 'L', 70, bad.get(), 73), "A");
    check(clstream_trsm(nullptr, real, 'L', 'L', 'N', 'N', 70, 70, {2, 0}, bad.get(), 73, good.get(), 73), "A");
    check(clstream_trmm(nullptr, real, 'L', 'L', 'N', 'N', 70, 70, {2, 0}, good.get(), 73, bad.get(), 73), "B");
    check(clstream_hemm(nullptr, real, 'L', 'L', 70, 70, {1, 0}, good.get(), 73, good.get(), 73, {1, 0}, bad.get(), 73),
          "C");
    check(clstream_heev(nullptr, real, 'L', 70, bad.get(), 73, values.get(), good.get(), 73), "A");
    check(clstream_hegv(nullptr, real, 'L', 70, good.get(), 73, bad.get(), 73, values.get(), nullptr, 1, nullptr), "B");
  }
}

TEST_CASE("results that are not finite are refused") {
  const DeviceMatrix singular = lower.half(diagonal_of({1, 0, 1}));
  const DeviceMatrix b = lower.whole(identity(3));
  check_refusal(clstream_potri(nullptr, real, 'L', 3, singular.get(), 6), {"singular"});
  check_refusal(clstream_trsm(nullptr, real, 'L', 'L', 'N', 'N', 3, 3, {1, 0}, singular.get(), 6, b.get(), 6),
                {"singular"});
  const DeviceMatrix huge = lower.whole({3, 3, std::vector<Complex>(9, DBL_MAX)});
  check_refusal(clstream_heev(nullptr, real, 'L', 3, huge.get(), 6, b.get(), nullptr, 1), {"overflow", "inf"});
}

TEST_CASE("C++ takes matrices, and compares their shapes") {
  const clstream::Buffer a(std::vector{4.0, 2.0, 2.0, 5.0});
  const clstream::Buffer b(std::vector{2.0, 5.0});
  const clstream::Buffer<double> c(4);
  const clstream::Matrix<double> square(a, 2, 2);
  const clstream::Matrix<double> column(b, 2, 1);
  clstream::hemm<double>('L', 'U', 1, square, column, 0, {c, 2, 1});
  CHECK(c.subspan(0, 2).to_vector() == std::vector{18.0, 29.0});
  clstream::potrf('L', square);
  clstream::trsm('L', 'L', 'N', 'N', 1, square, column);
  CHECK(b.to_vector() == std::vector{1.0, 2.0});
  clstream::trmm('L', 'L', 'T', 'N', 2, square, column);
  CHECK(b.to_vector() == std::vector{8.0, 8.0});
  clstream::potri('L', square);
  CHECK(a.to_vector() == std::vector{5.0 / 16, -2.0 / 16, 2.0, 4.0 / 16});
  clstream::heev<double>('L', square, b, {c, 2, 2});
  CHECK(b.to_vector()[0] * b.to_vector()[1] == doctest::Approx(1.0 / 16));
  check_mentions(refusal_of([&] { clstream::potrf('L', column); }), {"A has the wrong number of columns"});
  check_mentions(refusal_of([&] { clstream::trsm('R', 'L', 'N', 'N', 1, square, column); }), {"2 and 1"});
  check_mentions(refusal_of([&] { clstream::heev('L', square, c, square); }), {"number of values"});
}

TEST_CASE("the summary and the timeline name a call") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  check_mentions(run_passing_child("a small pair", {"CLSTREAM_VERBOSE=1", "CLSTREAM_TRACE=" + trace}), {"DSYGV 3"});
  check_mentions(read_file(trace), {"DSYGV 3", "find_roots"});
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("dense_faults");

TEST_CASE("wherever the device fails, the call is right or says so") {
  run_passing_child("a small pair", posing_as("cpu"));  // fills the cache
  run_passing_child("failing each call and command of a small pair", posing_as("cpu"));
}

TEST_CASE("the self-test catches miscompiled kernels") {
  for (const auto& [text, as] : {std::pair("- turn.sine * other", "+ turn.sine * other"),
                                 std::pair("+ correction * v_at_c", "- correction * v_at_c")})
    run_passing_child("a factor from miscompiled kernels", misreading(text, as));
}

TEST_SUITE_END();
