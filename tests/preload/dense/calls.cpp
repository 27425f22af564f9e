// Programs that call LAPACK or ScaLAPACK, and check what they get. They pass without clstream too.
#include <sys/syscall.h>
#include <unistd.h>

#include <numeric>

#include "../../driver/control.hpp"
#include "child.hpp"
#include "library.hpp"
#include "support.hpp"

namespace {

constexpr int order = 75;

struct Work {
  std::vector<double> own = std::vector<double>(size_t{8} * order * order), reals = own, integers = own;
  int size = 4 * order * order;
};

struct Calls {
  const Library& library;
  bool is_complex;
  char triangle = is_complex ? 'L' : 'U';
  Maker make{is_complex, 5};
  Work work{};

  [[nodiscard]] std::string name(const std::string& real, const std::string& complex = "") const {
    return (library.is_distributed ? "p" : "") + (is_complex ? "z" + (complex.empty() ? real : complex) : "d" + real) +
           "_";
  }
  [[nodiscard]] Held half(const Dense& a) const { return {library, {is_complex, triangle, a}}; }
  [[nodiscard]] Held whole(const Dense& a, int block = 7) const { return {library, {is_complex, 'A', a}, block}; }

  // Ends the arguments, and gives `info`.
  int64_t info_of(Fortran& arguments, const std::string& routine) const {
    Output info;
    arguments(info).call(routine);
    return info.in(library);
  }

  Fortran& with_three_workspaces(Fortran& arguments) {
    arguments(work.own, work.size);
    if (is_complex) arguments(work.reals, work.size);
    return arguments(work.integers, work.size);
  }

  void check_factor_and_inverse() {
    const Dense a = make.positive_definite(order, 1e6);
    Held held = half(a);
    CHECK(info_of(Fortran()(triangle, order, held), name("potrf")) == 0);
    CHECK(factor_ratio(triangle, a, held.read()) < linear_threshold);
    CHECK(info_of(Fortran()(triangle, order, held), name("potri")) == 0);
    CHECK(inverse_ratio(a, hermitian_from(triangle, held.read())) < linear_threshold);
  }

  void check_triangle(const std::string& routine, char side, char op) {
    const Dense a = make.near_identity(order);
    const Dense t = with_op(op, triangular_from(triangle, a));
    const Dense b = side == 'l' ? make.general(order, 9) : make.general(80, order);
    const Complex alpha = make.number();
    Held held_a = half(a);
    Held held_b = whole(b, 5);
    Fortran()(side, triangle, op, 'n', b.rows, b.columns, alpha, held_a, held_b).call(name(routine));
    const auto [product, other] =
        routine == "trsm" ? std::pair(alpha * b, held_b.read()) : std::pair(held_b.read(), alpha * b);
    CHECK((side == 'l' ? product_ratio(product, t, other) : product_ratio(product, other, t)) < linear_threshold);
  }

  void check_hermitian_product() {
    const Dense a = make.hermitian("random", order);
    const Dense b = make.general(order, 20);
    const Dense c = make.general(order, 20);
    Held held_a = half(a);
    Held held_b = whole(b, 100);
    Held held_c = whole(c, 3);
    Fortran()('L', triangle, order, 20, Complex(2), held_a, held_b, Complex(1), held_c).call(name("symm", "hemm"));
    CHECK(product_ratio(held_c.read(), a, 2.0 * b, &c) < linear_threshold);
  }

  void check_distributed_eigenvectors() {
    const Dense a = make.hermitian("random", order);
    Held held(library, {is_complex, 'A', a}, 7, true);  // ScaLAPACK 2.2's own result is wrong from another rank
    Held vectors = held;
    std::vector<double> values(order);
    // With no more than the original asks for.
    const auto info_with = [&](double own, double reals, int integers) {
      Fortran arguments;
      arguments('V', triangle, order, held, values, vectors, work.own, static_cast<int>(own));
      if (is_complex) arguments(work.reals, static_cast<int>(reals));
      return info_of(arguments(work.integers, integers), name("syevd", "heevd"));
    };
    REQUIRE(info_with(-1, -1, -1) == 0);
    CHECK(info_with(work.own[0], work.reals[0], *reinterpret_cast<int*>(work.integers.data())) == 0);
    CHECK(eigen_ratio(a, identity(order), values, vectors.read()) < eigen_threshold);
  }

  void check_standard(bool divides) {
    const Dense a = make.hermitian("clustered", order);
    Held held = whole(triangular_from(triangle, a));
    std::vector<double> values(order);
    Fortran arguments;
    arguments('v', triangle, order, held, values);
    divides ? with_three_workspaces(arguments) : arguments(work.own, (is_complex ? 2 : 3) * order - 1);
    if (!divides && is_complex) arguments(work.reals);
    CHECK(info_of(arguments, divides ? name("syevd", "heevd") : name("syev", "heev")) == 0);
    CHECK(eigen_ratio(a, identity(order), values, held.read()) < eigen_threshold);
    CHECK(work.own[0] >= 2 * order - 1);
  }

  void check_generalised(int form) {
    const Dense a = make.hermitian("random", order);
    const Dense b = make.positive_definite(order, 3);
    Held held_a = whole(a);
    Held held_b = half(b);
    std::vector<double> values(order);
    CHECK(info_of(with_three_workspaces(Fortran()(form, 'V', triangle, order, held_a, held_b, values)),
                  name("sygvd", "hegvd")) == 0);
    CHECK(eigen_ratio(a, b, values, held_a.read(), form) < eigen_threshold);
    CHECK(factor_ratio(triangle, b, held_b.read()) < linear_threshold);
  }

  // The eigenvalues are 0, 1, 2 and so on, halved by B.
  void check_chosen(char job) {
    std::vector<double> values(order);
    std::iota(values.begin(), values.end(), 0);
    const Dense a = make.with_eigenvalues(values);
    Held held_a = half(a);
    Held held_b = half(2.0 * identity(order));
    Held vectors = whole({order, 5});
    Output count;
    Fortran arguments;
    arguments(1, job, 'I', triangle, order, held_a, held_b, Complex(), Complex(), 11, 15, Complex(), count, values,
              vectors);
    arguments(work.own, work.size);
    if (is_complex) arguments(work.reals);
    std::vector<double> failures(order, NAN);
    CHECK(info_of(arguments(work.integers, failures), name("sygvx", "hegvx")) == 0);
    REQUIRE(count.in(library) == 5);
    values.resize(5);
    CHECK(values[0] == doctest::Approx(5).epsilon(1e-12));
    if (job == 'N') return;
    CHECK(eigen_ratio(a, 2.0 * identity(order), values, vectors.read()) < eigen_threshold);
    CHECK(failures[1] == 0);
  }

  // Seven calls of ScaLAPACK, or eleven of LAPACK.
  void check_all() {
    check_factor_and_inverse();
    check_triangle("trsm", 'l', 'C');
    check_triangle("trsm", 'r', 'N');
    if (library.is_distributed) {
      check_triangle("trmm", 'r', 'T');
      check_hermitian_product();
      return check_distributed_eigenvectors();
    }
    for (const bool divides : {false, true}) check_standard(divides);
    for (const int form : {1, 2, 3}) check_generalised(form);
    for (const char job : {'N', 'V'}) check_chosen(job);
  }

  // It says what has become of the matrix, which is the same in every run of the original.
  void tell(int64_t info, const Held& held) const {
    const std::string_view bytes(reinterpret_cast<const char*>(held.own.data()), held.own.size() * sizeof(double));
    MESSAGE("outcome ", library.row, library.column, " ", info, " ", std::hash<std::string_view>()(bytes));
  }

  void make_unservable_calls() {
    for (const double flaw : {-1.0, double{NAN}, HUGE_VAL}) {
      Dense a = make.positive_definite(order, 10);
      a(70, 70) = flaw;
      Held held = half(a);
      tell(info_of(Fortran()(triangle, order, held), name("potrf")), held);
    }
    Held singular = half({order, order});
    tell(info_of(Fortran()(triangle, order, singular), name("potri")), singular);
    Held held = whole(make.positive_definite(order, 10));
    tell(info_of(Fortran()('X', order, held), name("potrf")), held);
    tell(info_of(Fortran()(triangle, 63, held), name("potrf")), held);
    // Too short on the last rank alone.
    std::vector<double> values(order);
    const bool is_last = library.row == library.rows - 1 && library.column == library.columns - 1;
    work.size = is_last ? order : work.size;
    Fortran arguments;
    arguments('V', triangle, order, held, values);
    if (library.is_distributed) arguments(held);
    tell(info_of(with_three_workspaces(arguments), name("syevd", "heevd")), held);
    if (!library.is_distributed) return;
    Held b = whole(make.general(order, 3));
    b.first_row = 2;
    Fortran()('L', triangle, 'N', 'N', order - 1, 3, Complex(1), held, b).call(name("trsm"));
    tell(0, b);
  }
};

void in_both_types(const Library& library, void (Calls::*make_calls)()) {
  for (const bool is_complex : {false, true}) {
    if (library.is_in_grid()) (Calls{library, is_complex}.*make_calls)();
  }
}

}  // namespace

// Debian's LAPACK would end the program.
extern "C" void xerbla_() {}  // NOLINT(readability-identifier-naming)

// With APART, the other ranks find a stranger's file under the first one's numbers, as they might on another node.
extern "C" int memfd_create(const char* name, unsigned flags) {
  return static_cast<int>(syscall(SYS_memfd_create, std::getenv("APART") != nullptr ? "another" : name, flags));
}

CHILD_CASE("all entries") {
  const Library library;
  in_both_types(library, &Calls::check_all);
  if (library.row != 0 || library.column != 0) CHECK(occurrences(read_file("/proc/self/maps"), "libpocl") == 0);
  if (occurrences(read_file("/proc/self/maps"), "memfd:clstream-dense") > 0) MESSAGE("has shared memory");
}

CHILD_CASE("all entries until the first rank's device fails") {
  const Library library;
  Calls calls{library, false};
  calls.check_all();
  test_driver.arm(layer::Fault::command, 0);
  calls.check_all();
  test_driver.arm(layer::Fault::command, test_driver.occasions() / 2);
  calls.check_all();
}

// A chain, whose eigenvalues are known.
CHILD_CASE("long eigenproblems") {
  const Library library;
  for (const auto& [is_complex, length] : {std::pair(false, 1030), {true, 650}}) {
    Calls calls{library, is_complex};
    Dense chain{length, length};
    for (int i = 1; i < length; ++i) chain(i, i - 1) = chain(i - 1, i) = 1;
    Held held = calls.whole(chain);
    calls.work = {.own = std::vector<double>(size_t{6} * length * length), .size = 3 * length * length};
    std::vector<double> values(length);
    CHECK(calls.info_of(calls.with_three_workspaces(Fortran()('V', 'L', length, held, values)),
                        calls.name("syevd", "heevd")) == 0);
    CHECK(values.back() == doctest::Approx(2 * std::cos(M_PI / (length + 1))).epsilon(1e-13));
  }
}

CHILD_CASE("calls that only the original can answer") { in_both_types(Library(), &Calls::make_unservable_calls); }

// Every rank has the same matrix. The last is held up until the first one's device has failed.
CHILD_CASE("ranks that repeat an eigenproblem") {
  const Library library;
  Calls calls{library, false};
  const std::filesystem::path sign = std::getenv("SIGN");
  const bool is_first = std::string(std::getenv("OMPI_COMM_WORLD_RANK")) == "0";
  calls.check_standard(true);
  const std::string awaited = is_first ? "ready" : "failed";
  if (!is_first) write_file(sign, "ready");
  while (read_file(sign) != awaited) usleep(1000);
  if (is_first) test_driver.arm(layer::Fault::command, 20);
  calls.check_standard(true);
  if (is_first) write_file(sign, "failed");
}
