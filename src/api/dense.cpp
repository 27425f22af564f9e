// dense.h.
#include <clstream/dense.h>

#include "api/handles.hpp"
#include "ops/dense/letters.hpp"
#include "ops/dense/on_device.hpp"

namespace clstream::core::dense {
namespace {

struct Given {
  const void* data = nullptr;
  int ld = 1;
};

ElementType double_type(clstream_type code) {
  const ElementType type = element_type(code);
  require(type.is_double(), "the type is {}, but must be double or complex double", type.name());
  return type;
}

Problem square_problem(Routine routine, clstream_type type, char triangle, int n) {
  require(n >= 0, "the order is {}", n);
  return Problem::square(routine, double_type(type), means_lower(triangle), n);
}

std::complex<double> factor_of(const Problem& problem, clstream_scalar value, const char* role) {
  problem.type.require_fits(value, role);
  require(std::isfinite(value.real) && std::isfinite(value.imag), "{} is ({}, {})", role, value.real, value.imag);
  return {value.real, value.imag};
}

Problem sided_problem(Routine routine, clstream_type type, char side, char triangle, int m, int n,
                      clstream_scalar alpha) {
  require(m >= 0 && n >= 0, "B is {} x {}", m, n);
  Problem problem = Problem::sided(routine, double_type(type), means_lower(triangle), means_left(side), m, n);
  problem.alpha = factor_of(problem, alpha, "alpha");
  return problem;
}

std::vector<int> touched_operands(const Problem& problem) {
  std::vector<int> numbers = problem.operands();
  std::erase_if(numbers, [&](int i) { return !problem.use_of(i).is_read && !problem.use_of(i).is_written; });
  return numbers;
}

// An eigenproblem has read A by the time that it writes the vectors.
void require_apart(const Problem& problem, int written, int other) {
  const Matrix& one = problem.matrices[written];
  const Matrix& two = problem.matrices[other];
  if (problem.is_eigenproblem() && written == Problem::c && other == Problem::a && one.data == two.data &&
      one.ld == two.ld)
    return;
  require(!one.as_rows().overlap(two.as_rows()),
          "{} at {}, with a leading dimension of {}, and {} at {}, with {}, overlap", problem.use_of(written).role,
          fmt::ptr(one.data), one.ld, problem.use_of(other).role, fmt::ptr(two.data), two.ld);
}

void solve_checked(clstream_stream* handle, Problem problem, const std::array<Given, Problem::operand_count>& given) {
  for (const int i : problem.operands()) {
    Matrix& matrix = problem.matrices[i];
    require(given[i].ld >= matrix.rows, "the leading dimension of {} is {}, and less than its {} rows",
            problem.use_of(i).role, given[i].ld, matrix.rows);
    matrix.data = static_cast<std::byte*>(const_cast<void*>(given[i].data));
    matrix.ld = given[i].ld;
  }
  const std::vector<int> touched = touched_operands(problem);
  if (std::ranges::none_of(touched, [&](int i) { return problem.use_of(i).is_written; })) return;
  const std::shared_ptr<Stream> stream = stream_of(handle, problem.matrices[touched[0]].data);
  for (const int i : touched) {
    const Matrix& matrix = problem.matrices[i];
    const Array checked(stream->device(), matrix.data, matrix.element_bytes, matrix.reach_bytes(),
                        problem.use_of(i).role);
  }
  for (const int i : touched) {
    for (const int other : touched) {
      if (other != i && problem.use_of(i).is_written) require_apart(problem, i, other);
    }
  }
  solve_on_device(*stream, problem);
}

void noting_minor(int* out_minor, const auto& solve) try {
  if (out_minor != nullptr) *out_minor = 0;
  solve();
} catch (const BadNumbers& bad) {
  if (out_minor != nullptr) *out_minor = bad.minor();
  throw;
}

void apply_triangle(Routine routine, clstream_stream* stream, clstream_type type, char side, char triangle, char op,
                    char diagonal, int m, int n, clstream_scalar alpha, Given a, Given b) {
  Problem problem = sided_problem(routine, type, side, triangle, m, n, alpha);
  problem.op = op_meant_by(op);
  problem.is_unit = means_unit(diagonal);
  solve_checked(stream, problem, {a, b});
}

void diagonalise(Routine routine, clstream_stream* stream, clstream_type type, char triangle, int n, Given a, Given b,
                 void* values, Given vectors) {
  Problem problem = square_problem(routine, type, triangle, n);
  problem.select_eigenvalues(0, n, vectors.data != nullptr);
  solve_checked(stream, problem, {a, b, vectors, {values, n}});
}

}  // namespace
}  // namespace clstream::core::dense

namespace dense = clstream::core::dense;
using clstream::core::guarded;
using dense::Routine;

clstream_status clstream_potrf(clstream_stream* stream, clstream_type type, char triangle, int n, void* a, int lda,
                               int* out_minor) {
  return guarded(__func__, [&] {
    dense::noting_minor(out_minor, [&] {
      dense::solve_checked(stream, dense::square_problem(Routine::potrf, type, triangle, n), {{{a, lda}}});
    });
  });
}

clstream_status clstream_potri(clstream_stream* stream, clstream_type type, char triangle, int n, void* a, int lda) {
  return guarded(__func__, [&] {
    dense::solve_checked(stream, dense::square_problem(Routine::potri, type, triangle, n), {{{a, lda}}});
  });
}

clstream_status clstream_trsm(clstream_stream* stream, clstream_type type, char side, char triangle, char op,
                              char diagonal, int m, int n, clstream_scalar alpha, const void* a, int lda, void* b,
                              int ldb) {
  return guarded(__func__, [&] {
    dense::apply_triangle(Routine::trsm, stream, type, side, triangle, op, diagonal, m, n, alpha, {a, lda}, {b, ldb});
  });
}

clstream_status clstream_trmm(clstream_stream* stream, clstream_type type, char side, char triangle, char op,
                              char diagonal, int m, int n, clstream_scalar alpha, const void* a, int lda, void* b,
                              int ldb) {
  return guarded(__func__, [&] {
    dense::apply_triangle(Routine::trmm, stream, type, side, triangle, op, diagonal, m, n, alpha, {a, lda}, {b, ldb});
  });
}

clstream_status clstream_hemm(clstream_stream* stream, clstream_type type, char side, char triangle, int m, int n,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    dense::Problem problem = dense::sided_problem(Routine::hemm, type, side, triangle, m, n, alpha);
    problem.beta = dense::factor_of(problem, beta, "beta");
    dense::solve_checked(stream, problem, {{{a, lda}, {b, ldb}, {c, ldc}}});
  });
}

clstream_status clstream_heev(clstream_stream* stream, clstream_type type, char triangle, int n, const void* a, int lda,
                              double* values, void* vectors, int ldv) {
  return guarded(__func__, [&] {
    dense::diagonalise(Routine::heev, stream, type, triangle, n, {a, lda}, {}, values, {vectors, ldv});
  });
}

clstream_status clstream_hegv(clstream_stream* stream, clstream_type type, char triangle, int n, const void* a, int lda,
                              void* b, int ldb, double* values, void* vectors, int ldv, int* out_minor) {
  return guarded(__func__, [&] {
    dense::noting_minor(out_minor, [&] {
      dense::diagonalise(Routine::hegv, stream, type, triangle, n, {a, lda}, {b, ldb}, values, {vectors, ldv});
    });
  });
}
