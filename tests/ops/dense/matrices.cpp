#include "matrices.hpp"

#include <algorithm>
#include <cfloat>

namespace {

double ratio(double error, double scale, int order) { return error == 0 ? 0 : error / scale / (order * DBL_EPSILON); }

Dense filled(int rows, int columns, const auto& element) {
  Dense a{rows, columns};
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) a(i, j) = element(i, j);
  }
  return a;
}

std::vector<double> listed(int count, const auto& value) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = value(i);
  return values;
}

// Copies of order 21, whose eigenvalues come in close pairs already, joined by 1e-9.
double glued_wilkinson(int i, int j) {
  if (i == j) return std::abs(i % 21 - 10);
  if (std::abs(i - j) > 1) return 0;
  return std::max(i, j) % 21 == 0 ? 1e-9 : 1;
}

}  // namespace

Dense operator*(const Dense& a, const Dense& b) {
  Dense c{a.rows, b.columns};
  for (int j = 0; j < b.columns; ++j) {
    for (int k = 0; k < a.columns; ++k) {
      for (int i = 0; i < a.rows; ++i) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

Dense operator*(Complex factor, Dense a) {
  for (Complex& element : a.elements) element *= factor;
  return a;
}

Dense operator+(Dense a, const Dense& b) {
  for (size_t i = 0; i < a.elements.size(); ++i) a.elements[i] += b.elements[i];
  return a;
}

Dense operator-(const Dense& a, const Dense& b) { return a + -1.0 * b; }

Dense with_op(char op, const Dense& a) {
  if (op == 'N') return a;
  return filled(a.columns, a.rows, [&](int i, int j) { return op == 'C' ? std::conj(a(j, i)) : a(j, i); });
}

Dense diagonal_of(const std::vector<double>& values) {
  const auto order = static_cast<int>(values.size());
  return filled(order, order, [&](int i, int j) { return i == j ? values[i] : 0; });
}

Dense identity(int order) { return diagonal_of(std::vector<double>(order, 1)); }

double norm_of(const Dense& a) {
  double norm = 0;
  for (int j = 0; j < a.columns && !std::isnan(norm); ++j) {
    double sum = 0;
    for (int i = 0; i < a.rows; ++i) sum += std::abs(a(i, j));
    norm = std::max(sum, norm);
  }
  return norm;
}

bool is_in(char triangle, int i, int j) { return triangle == 'A' || (triangle == 'L' ? i >= j : i <= j); }

Dense triangular_from(char triangle, const Dense& a, char diagonal) {
  return filled(a.rows, a.rows, [&](int i, int j) {
    if (i == j && diagonal == 'U') return Complex(1);
    return is_in(triangle, i, j) ? a(i, j) : 0;
  });
}

Dense hermitian_from(char triangle, const Dense& a) {
  return filled(a.rows, a.rows, [&](int i, int j) {
    if (i == j) return Complex(a(i, i).real());
    return is_in(triangle, i, j) ? a(i, j) : std::conj(a(j, i));
  });
}

Complex Maker::number() {
  std::uniform_real_distribution<double> uniform(-1, 1);
  return {uniform(random_), is_complex_ ? uniform(random_) : 0};
}

Dense Maker::general(int rows, int columns) {
  return filled(rows, columns, [&](int, int) { return number(); });
}

Dense Maker::near_identity(int order) { return identity(order) + 0.5 / std::sqrt(order) * general(order, order); }

// A few reflections fill the matrix.
Dense Maker::with_eigenvalues(const std::vector<double>& values) {
  Dense a = diagonal_of(values);
  for (int round = 0; round < 4; ++round) {
    const Dense v = general(a.rows, 1);
    const Dense twice_dual = 2.0 / (with_op('C', v) * v)(0, 0) * with_op('C', v);
    a = a - v * (twice_dual * a);
    a = a - (a * v) * twice_dual;
  }
  return hermitian_from('L', a);
}

Dense Maker::positive_definite(int order, double condition) {
  return with_eigenvalues(listed(order, [&](int i) { return std::pow(condition, -1.0 * i / order); }));
}

Dense Maker::hermitian(const std::string& kind, int order) {
  if (kind == "clustered") return with_eigenvalues(listed(order, [&](int i) { return i % 3 + 1e-15 * i * (i % 2); }));
  if (kind == "glued Wilkinson") return filled(order, order, glued_wilkinson);
  if (kind == "rank-deficient") return with_eigenvalues(listed(order, [&](int i) { return i < 3 ? i + 1 : 0; }));
  if (kind == "diagonal") return diagonal_of(listed(order, [&](int) { return number().real(); }));
  if (kind == "zero") return {order, order};
  Dense a = hermitian_from('L', general(order, order));
  if (kind == "nearly overflowing") return DBL_MAX / 2 / order * a;
  if (kind == "nearly underflowing") return DBL_MIN / DBL_EPSILON * a;
  if (kind == "random") return a;
  const Dense grades = diagonal_of(listed(order, [&](int i) { return std::pow(1e-150, 1.0 * i / order); }));
  return hermitian_from('L', grades * a * grades);
}

double factor_ratio(char triangle, const Dense& a, const Dense& factor) {
  const Dense lower = with_op(triangle == 'L' ? 'N' : 'C', triangular_from(triangle, factor));
  return ratio(norm_of(lower * with_op('C', lower) - a), norm_of(a), a.rows);
}

double inverse_ratio(const Dense& a, const Dense& inverse) { return product_ratio(identity(a.rows), a, inverse); }

double product_ratio(const Dense& found, const Dense& a, const Dense& b, const Dense* added) {
  const Dense rest = added != nullptr ? found - *added : found;
  return ratio(norm_of(rest - a * b), norm_of(a) * norm_of(b) + (added != nullptr ? norm_of(*added) : 0), a.columns);
}

double eigen_ratio(const Dense& a, const Dense& b, std::vector<double> values, const Dense& vectors, int form) {
  if (!std::ranges::is_sorted(values)) return INFINITY;
  const double scale = norm_of(a) > 0 ? 1 / norm_of(a) : 1;
  for (double& value : values) value *= scale;
  const Dense unit = scale * a;
  const Dense scaled = vectors * diagonal_of(values);
  const Dense left = form == 1 ? unit * vectors : (form == 2 ? unit * (b * vectors) : b * (unit * vectors));
  const double residual = ratio(norm_of(left - (form == 1 ? b * scaled : scaled)), norm_of(vectors), a.rows);
  // The third form's vectors are orthonormal under the inverse of B, which gives this by their equation.
  const Dense gram = form == 3 ? with_op('C', vectors) * (unit * vectors) - diagonal_of(values)
                               : with_op('C', vectors) * (b * vectors) - identity(vectors.columns);
  const double orthogonality = ratio(norm_of(gram), 1, a.rows);
  return std::isnan(residual + orthogonality) ? INFINITY : std::max(residual, orthogonality);
}
