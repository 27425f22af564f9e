#include "ops/dense/residual.hpp"

#include <cmath>
#include <random>

namespace clstream::core::dense {
namespace {

// Its range holds the squares of all doubles.
using Wide = std::complex<long double>;

struct Probe {
  std::vector<Wide> elements;
  long double scale = 1;  // the product of the norms of what has been applied
};

struct Operator {
  const Matrix& matrix;
  Picks picks = as_it_is;
  char op = 'N';

  [[nodiscard]] Operator with(char other_op) const { return {matrix, picks, other_op}; }
  [[nodiscard]] int64_t width() const { return op == 'N' ? matrix.columns : matrix.rows; }
};

Wide stored_at(const Matrix& matrix, int64_t row, int64_t column) {
  const auto* const reals = reinterpret_cast<const double*>(matrix.at(row, column));
  return {reals[0], matrix.element_bytes > int64_t{sizeof(double)} ? reals[1] : 0};
}

// Calls visit(row, column, value) for all but its zeros, in the order in which they are stored.
void for_each_element(const Matrix& matrix, Picks picks, const auto& visit) {
  for (int64_t j = 0; j < matrix.columns; ++j) {
    for (int64_t i = 0; i < matrix.rows; ++i) {
      const int pick = i > j ? picks.below : (i == j ? picks.diagonal : picks.above);
      if (pick == PICK_ONE) visit(i, j, Wide(1));
      if (pick == PICK_REAL_PART) visit(i, j, Wide(stored_at(matrix, i, j).real()));
      if (pick != PICK_SAME) continue;
      visit(i, j, stored_at(matrix, i, j));
      if ((i > j ? picks.above : picks.below) == PICK_MIRRORED) visit(j, i, std::conj(stored_at(matrix, i, j)));
    }
  }
}

// The norm is that of its longest row.
Probe operator*(const Operator& factor, const Probe& x) {
  const bool is_plain = factor.op == 'N';
  Probe y{std::vector<Wide>(is_plain ? factor.matrix.rows : factor.matrix.columns)};
  std::vector<long double> squares(y.elements.size());
  for_each_element(factor.matrix, factor.picks, [&](int64_t i, int64_t j, Wide value) {
    y.elements[is_plain ? i : j] += (factor.op == 'C' ? std::conj(value) : value) * x.elements[is_plain ? j : i];
    squares[is_plain ? i : j] += value.real() * value.real() + value.imag() * value.imag();
  });
  y.scale = x.scale * std::sqrt(*std::ranges::max_element(squares));
  return y;
}

Probe operator*(std::complex<double> factor, Probe x) {
  for (Wide& element : x.elements) element *= Wide(factor);
  x.scale *= std::abs(Wide(factor));
  return x;
}

Probe operator+(Probe x, const Probe& y) {
  for (size_t i = 0; i < x.elements.size(); ++i) x.elements[i] += y.elements[i];
  x.scale += y.scale;
  return x;
}

Probe random_probe(int64_t size) {
  std::minstd_rand random;
  std::uniform_real_distribution<double> magnitude(0.5, 1);
  Probe x{std::vector<Wide>(size)};
  for (Wide& element : x.elements) element = (random() / 8 % 2 == 0 ? 1 : -1) * magnitude(random);
  return x;
}

double gap_between(const Probe& x, const Probe& y) {
  const Probe difference = x + -1.0 * y;
  long double largest = 0;
  for (const Wide element : difference.elements) {
    if (!std::isfinite(std::abs(element))) return INFINITY;
    largest = std::max(largest, std::abs(element));
  }
  return largest > 0 ? static_cast<double>(largest / difference.scale) : 0;
}

// F F^H x for a lower factor, and F^H F x for an upper one.
Probe times_square_of(const Problem& problem, const Matrix& stored, const Probe& x) {
  const Operator factor{stored, problem.triangular()};
  return problem.is_lower ? factor * (factor.with('C') * x) : factor.with('C') * (factor * x);
}

double residual_of_factor(const Problem& problem, const Matrix& matrix, const Matrix& factor) {
  const Probe x = random_probe(problem.order());
  return gap_between(times_square_of(problem, factor, x), Operator{matrix, problem.hermitian()} * x);
}

double residual_of_product(const Problem& problem, const Problem::Matrices& results) {
  const auto& [a, b, c, values] = problem.matrices;
  const Operator square{a, problem.routine == Routine::hemm ? problem.hermitian() : problem.triangular(), problem.op};
  const Probe x = random_probe(b.columns);
  const auto with_square = [&](const Matrix& other) {
    return problem.is_left ? square * (Operator{other} * x) : Operator{other} * (square * x);
  };
  if (problem.routine == Routine::trsm)
    return gap_between(with_square(results[Problem::b]), problem.alpha * (Operator{b} * x));
  Probe expected = problem.alpha * with_square(b);
  if (problem.beta != 0.0) expected = expected + problem.beta * (Operator{c} * x);
  return gap_between(Operator{results[problem.routine == Routine::hemm ? Problem::c : Problem::b]} * x, expected);
}

Probe times_values(const Matrix& values, Probe x) {
  long double largest = 0;
  for (int64_t i = 0; i < values.rows; ++i) {
    x.elements[i] *= stored_at(values, i, 0);
    largest = std::max(largest, std::abs(stored_at(values, i, 0)));
  }
  x.scale *= largest;
  return x;
}

double residual_of_vectors(const Problem& problem, const Problem::Matrices& results) {
  const Operator z{results[Problem::c]};
  if (z.width() == 0) return 0;
  const Operator a{problem.matrices[Problem::a], problem.hermitian()};
  const auto b = [&](const Probe& y) {
    return problem.routine == Routine::hegv ? Operator{problem.matrices[Problem::b], problem.hermitian()} * y : y;
  };
  const Probe x = random_probe(z.width());
  const Probe mixed = z * x;
  const Probe scaled = z * times_values(results[Problem::values], x);
  // The third form's vectors are orthonormal under the inverse of B. With its equation, Z^H A Z is then the values.
  if (problem.form == 3) {
    return std::max(gap_between(b(a * mixed), scaled),
                    gap_between(z.with('C') * (a * mixed), times_values(results[Problem::values], x)));
  }
  const double of_equation = problem.form == 1 ? gap_between(a * mixed, b(scaled)) : gap_between(a * b(mixed), scaled);
  return std::max(of_equation, gap_between(z.with('C') * b(mixed), x));
}

}  // namespace

double residual_of(const Problem& problem, const Problem::Matrices& results) {
  const auto& [a, b, c, values] = problem.matrices;
  switch (problem.routine) {
    case Routine::potrf: return residual_of_factor(problem, a, results[Problem::a]);
    case Routine::potri: {
      const Probe x = random_probe(problem.order());
      return gap_between(times_square_of(problem, a, Operator{results[Problem::a], problem.hermitian()} * x), x);
    }
    case Routine::heev: return residual_of_vectors(problem, results);
    case Routine::hegv:
      return std::max(residual_of_factor(problem, b, results[Problem::b]), residual_of_vectors(problem, results));
    default: return residual_of_product(problem, results);
  }
}

}  // namespace clstream::core::dense
