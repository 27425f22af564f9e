#include "ops/dense/problem.hpp"

namespace clstream::core::dense {
namespace {

Matrix shaped(ElementType type, int64_t rows, int64_t columns) {
  return {nullptr, rows, columns, rows, static_cast<int64_t>(type.bytes())};
}

}  // namespace

Problem Problem::square(Routine routine, ElementType type, bool is_lower, int64_t order) {
  Problem problem{routine, type, is_lower, {shaped(type, order, order)}};
  if (routine == Routine::hegv) problem.matrices[b] = problem.matrices[a];
  if (problem.is_eigenproblem()) problem.select_eigenvalues(0, order, true);
  return problem;
}

Problem Problem::sided(Routine routine, ElementType type, bool is_lower, bool is_left, int64_t rows, int64_t columns) {
  Problem problem = square(routine, type, is_lower, is_left ? rows : columns);
  problem.is_left = is_left;
  problem.matrices[b] = shaped(type, rows, columns);
  if (routine == Routine::hemm) problem.matrices[c] = problem.matrices[b];
  return problem;
}

void Problem::select_eigenvalues(int64_t first_number, int64_t count, bool with_vectors) {
  first = first_number;
  matrices[c] = shaped(type, order(), with_vectors ? count : 0);
  matrices[values] = shaped({}, count, 1);
}

Use Problem::use_of(int operand) const {
  const Half stored = is_lower ? Half::lower : Half::upper;
  switch (operand) {
    case a: return {"A", stored, alpha != 0.0, routine <= Routine::potri};
    case b: return {"B", routine == Routine::hegv ? stored : Half::both, alpha != 0.0, routine != Routine::hemm};
    case c: return {is_eigenproblem() ? "the vectors" : "C", Half::both, beta != 0.0, true};
    default: return {"the values", Half::both, false, true};
  }
}

std::vector<int> Problem::operands() const {
  std::vector<int> numbers;
  for (int i = 0; i < operand_count; ++i) {
    if (matrices[i].rows > 0 && matrices[i].columns > 0) numbers.push_back(i);
  }
  return numbers;
}

Picks Problem::hermitian() const {
  return {is_lower ? PICK_SAME : PICK_MIRRORED, PICK_REAL_PART, is_lower ? PICK_MIRRORED : PICK_SAME};
}

Picks Problem::triangular() const {
  return {is_lower ? PICK_SAME : PICK_ZERO, is_unit ? PICK_ONE : PICK_SAME, is_lower ? PICK_ZERO : PICK_SAME};
}

double Problem::flops() const {
  const auto n = static_cast<double>(order());
  const double of_b = 1.0 * matrices[b].rows * matrices[b].columns;
  const double of_vectors = 1.0 * matrices[c].columns * n * n;
  const double of_values = 8 * n * n * n / 3;
  const std::array by_routine{n * n * n / 3,
                              2 * n * n * n / 3,
                              n * of_b,
                              n * of_b,
                              2 * n * of_b,
                              of_values + 2 * of_vectors,
                              1.5 * of_values + 3 * of_vectors};
  return type.components * type.components * by_routine.at(static_cast<int>(routine));
}

size_t Problem::bytes() const {
  size_t all = 0;
  for (const Matrix& matrix : matrices) all += packed_bytes(matrix);
  return all;
}

std::string Problem::name() const {
  constexpr std::array real{"DPOTRF", "DPOTRI", "DTRSM", "DTRMM", "DSYMM", "DSYEV", "DSYGV"};
  constexpr std::array complex{"ZPOTRF", "ZPOTRI", "ZTRSM", "ZTRMM", "ZHEMM", "ZHEEV", "ZHEGV"};
  const char* const kind = (type.is_real() ? real : complex).at(static_cast<int>(routine));
  if (!has_sides()) return fmt::format("{} {}", kind, order());
  return fmt::format("{} {} {}x{}", kind, is_left ? 'L' : 'R', matrices[b].rows, matrices[b].columns);
}

}  // namespace clstream::core::dense
