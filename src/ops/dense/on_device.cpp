#include "ops/dense/on_device.hpp"

#include <cmath>

#include "ops/dense/triangular.hpp"
#include "ops/dense/tridiagonal.hpp"

namespace clstream::core::dense {
namespace {

// LAPACK reduces an upper triangle from its last column on, and that sets the phases of complex eigenvectors. Programs
// depend on those, as CP2K's DIIS with k-points does. So such a problem is solved with its indices reversed.
bool is_solved_backwards(const Problem& problem) { return !problem.is_lower && !problem.type.is_real(); }

Matrix with_columns_reversed(const Matrix& matrix) {
  return {matrix.at(0, matrix.columns - 1), matrix.rows, matrix.columns, -matrix.ld, matrix.element_bytes};
}

constexpr Picks as_adjoint{PICK_MIRRORED, PICK_MIRRORED, PICK_MIRRORED};

// Each routine works on lower triangles of its own, so the caller's other triangle is never touched.
class Solver {
public:
  Solver(const Steps& steps, const Problem& problem) : steps_(steps), problem_(problem) {}

  void run() const {
    switch (problem_.routine) {
      case Routine::potrf: return store_triangle(a_, factor_of(a_, "A"));
      case Routine::potri: return invert();
      case Routine::trsm:
      case Routine::trmm: return apply_triangle();
      case Routine::hemm: return apply_hermitian();
      case Routine::heev: return diagonalise(steps_.new_matrix(a_.rows, a_.rows), a_, problem_.hermitian(), "A");
      case Routine::hegv: return diagonalise_pair();
    }
  }

private:
  // The stored triangle as a lower one, with zeros above it.
  [[nodiscard]] Picks as_lower(int diagonal) const {
    return {problem_.is_lower ? PICK_SAME : PICK_MIRRORED, diagonal, PICK_ZERO};
  }

  void store_triangle(const Matrix& to, const Matrix& lower) const {
    const Picks to_lower{PICK_SAME, PICK_SAME, PICK_NOTHING};
    const Picks to_upper{PICK_NOTHING, PICK_SAME, PICK_MIRRORED};
    steps_.copy(to, lower, problem_.is_lower ? to_lower : to_upper);
  }

  [[nodiscard]] Matrix factor_of(const Matrix& stored, const char* role) const {
    steps_.require_finite(stored, problem_.hermitian(), role);
    const Matrix lower = steps_.copy_of(stored, as_lower(PICK_REAL_PART));
    factor(steps_, lower, role);
    return lower;
  }

  void require_finite_result(const Matrix& result, Picks picks = as_it_is) const {
    const bool divides = problem_.routine == Routine::potri || problem_.routine == Routine::trsm;
    steps_.require_finite(result, picks, divides ? "A is singular or too nearly so: the result" : "the result");
  }

  void invert() const {
    steps_.require_finite(a_, problem_.triangular(), "A");
    // A factor's diagonal is real, but LAPACK would invert any.
    const Matrix lower = steps_.copy_of(a_, as_lower(problem_.is_lower ? PICK_SAME : PICK_MIRRORED));
    const Matrix inverse = steps_.copy_of(a_, {PICK_ZERO, PICK_ONE, PICK_ZERO});
    solve(steps_, {lower}, inverse);
    steps_.multiply(lower, 1, {inverse, 'C'}, {inverse}, 0, Half::lower);
    require_finite_result(lower, {PICK_SAME, PICK_SAME, PICK_ZERO});
    store_triangle(a_, lower);
  }

  void apply_triangle() const {
    if (problem_.alpha == 0.0) return steps_.copy(b_, b_, {PICK_ZERO, PICK_ZERO, PICK_ZERO});
    steps_.require_finite(a_, problem_.triangular(), "A");
    steps_.require_finite(b_, as_it_is, "B");
    Triangular triangle{a_, problem_.is_lower, problem_.is_left, problem_.op, problem_.is_unit};
    if (problem_.routine == Routine::trmm) {
      triangle.matrix = steps_.copy_of(a_, problem_.triangular());
      multiply(steps_, triangle, b_, problem_.alpha);
    } else {
      if (problem_.alpha != 1.0) steps_.copy(b_, b_, as_it_is, problem_.alpha);
      solve(steps_, triangle, b_);
    }
    require_finite_result(b_);
  }

  void apply_hermitian() const {
    Factor hermitian{a_};
    if (problem_.alpha != 0.0) {
      steps_.require_finite(a_, problem_.hermitian(), "A");
      steps_.require_finite(b_, as_it_is, "B");
      hermitian.matrix = steps_.copy_of(a_, problem_.hermitian());
    }
    if (problem_.beta != 0.0) steps_.require_finite(c_, as_it_is, "C");
    const Factor other{b_};
    steps_.multiply(c_, problem_.alpha, problem_.is_left ? hermitian : other, problem_.is_left ? other : hermitian,
                    problem_.beta);
    require_finite_result(c_);
  }

  // Scaling by a power of two rounds nothing, and keeps all squares in range.
  void diagonalise(const Matrix& work, const Matrix& from, Picks picks, const char* role) const {
    int exponent = 0;
    std::frexp(steps_.largest_magnitude(from, picks, role), &exponent);
    exponent = std::clamp(exponent, -1020, 1020);
    steps_.copy(work, from, picks, std::ldexp(1.0, -exponent));
    if (work.data == from.data) steps_.copy(work, work, {PICK_NOTHING, PICK_NOTHING, PICK_MIRRORED});
    const bool is_backwards = is_solved_backwards(problem_);
    const Reduction reduction(steps_, is_backwards ? with_indices_reversed(work) : work);
    std::vector<double> values = eigenvalues_of(steps_, reduction.tridiagonal(), problem_.first, c_);
    for (double& value : values) value = std::ldexp(value, exponent);
    if (!std::isfinite(values.front()) || !std::isfinite(values.back()))
      throw BadNumbers(
          fmt::format("the eigenvalues overflow: they reach from {} to {}", values.front(), values.back()));
    const Matrix& chosen = problem_.matrices[Problem::values];
    upload(steps_.stream, chosen.data, &values[problem_.first], packed_bytes(chosen));
    if (c_.columns == 0) return;
    reduction.transform_back(c_);
    if (is_backwards) reverse_rows(c_, block_of(work, 0, 0, c_.columns, c_.rows));
  }

  // A copy can reverse only columns, so the rows of both of these pass through an adjoint.
  [[nodiscard]] Matrix with_indices_reversed(const Matrix& hermitian) const {
    const Matrix reversed = steps_.new_matrix(hermitian.rows, hermitian.rows);
    steps_.copy(with_columns_reversed(reversed), with_columns_reversed(hermitian), as_adjoint);
    return reversed;
  }

  void reverse_rows(const Matrix& matrix, const Matrix& room_for_adjoint) const {
    steps_.copy(with_columns_reversed(room_for_adjoint), matrix, as_adjoint);
    steps_.copy(matrix, room_for_adjoint, as_adjoint);
  }

  // With B = L L^H, the standard problem is that of L^-1 A L^-H, or of L^H A L for the forms 2 and 3.
  void diagonalise_pair() const {
    steps_.require_finite(a_, problem_.hermitian(), "A");
    const Matrix lower = factor_of(b_, "B");
    const Matrix work = steps_.copy_of(a_, problem_.hermitian());
    for (const bool is_left : {true, false}) {
      const Triangular triangle{.matrix = lower, .is_left = is_left, .op = is_left == (problem_.form == 1) ? 'N' : 'C'};
      problem_.form == 1 ? solve(steps_, triangle, work) : multiply(steps_, triangle, work);
    }
    diagonalise(work, work, {PICK_SAME, PICK_REAL_PART, PICK_NOTHING}, "A overflows in the basis of B: it");
    if (c_.columns > 0) {
      problem_.form == 3 ? multiply(steps_, {lower}, c_) : solve(steps_, {.matrix = lower, .op = 'C'}, c_);
      require_finite_result(c_);
    }
    store_triangle(b_, lower);
  }

  const Steps& steps_;
  const Problem& problem_;
  const Matrix& a_ = problem_.matrices[Problem::a];
  const Matrix& b_ = problem_.matrices[Problem::b];
  const Matrix& c_ = problem_.matrices[Problem::c];
};

}  // namespace

void solve_on_device(Stream& stream, const Problem& problem) {
  const Kernels& kernels = kernels_for(stream.device(), problem.type);
  const auto name = [&] { return problem.name(); };
  as_operation(stream, name, problem.flops(), [&] { solve_on_device(stream, kernels, problem); });
}

void solve_on_device(Stream& stream, const Kernels& kernels, const Problem& problem) try {
  with_pooled<Workspace>(stream.device(), [&](Workspace& workspace) {
    Solver(Steps(stream, kernels, workspace), problem).run();
    stream.sync();
    workspace.end_call();
  });
} catch (...) {
  stream.drain();  // a call that fails waits for its work too
  throw;
}

size_t workspace_bytes(const Problem& problem) {
  const size_t of_a = packed_bytes(problem.matrices[Problem::a]);
  const size_t of_b = packed_bytes(problem.matrices[Problem::b]);
  const size_t of_eigenproblem = (is_solved_backwards(problem) ? 2 : 1) * of_a + 3 * of_a / problem.type.components;
  switch (problem.routine) {
    case Routine::potri: return 2 * of_a;
    case Routine::trsm: return 0;
    case Routine::trmm: return of_a + of_b;
    case Routine::heev: return of_eigenproblem;
    case Routine::hegv: return of_eigenproblem + (problem.form == 1 ? 1 : 4) * of_a;
    default: return of_a;
  }
}

}  // namespace clstream::core::dense
