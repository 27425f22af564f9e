// Matrices on the host, with plain arithmetic, and LAPACK's measures of a result. Real ones are held as complex too.
#pragma once

#include <complex>
#include <random>
#include <string>
#include <vector>

using Complex = std::complex<double>;

struct Dense {
  int rows, columns;
  std::vector<Complex> elements = std::vector<Complex>(size_t{1} * rows * columns);

  Complex& operator()(int i, int j) { return elements[size_t{1} * j * rows + i]; }
  const Complex& operator()(int i, int j) const { return elements[size_t{1} * j * rows + i]; }
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator*(Complex factor, Dense a);
Dense operator+(Dense a, const Dense& b);
Dense operator-(const Dense& a, const Dense& b);
// By 'N', 'T' or 'C'.
Dense with_op(char op, const Dense& a);
Dense diagonal_of(const std::vector<double>& values);
Dense identity(int order);
// The 1-norm. It keeps a NaN.
double norm_of(const Dense& a);

// Whether the triangle 'L' or 'U' has that element. 'A' has all.
bool is_in(char triangle, int i, int j);
// With zeros in the other triangle.
Dense triangular_from(char triangle, const Dense& a, char diagonal = 'N');
Dense hermitian_from(char triangle, const Dense& a);

class Maker {
public:
  Maker(bool is_complex, unsigned seed) : is_complex_(is_complex), random_(seed) {}

  Complex number();
  Dense general(int rows, int columns);
  // Both of its triangles are well conditioned, whatever the diagonal.
  Dense near_identity(int order);
  Dense with_eigenvalues(const std::vector<double>& values);
  Dense positive_definite(int order, double condition);
  Dense hermitian(const std::string& kind, int order);

private:
  bool is_complex_;
  std::mt19937 random_;
};

inline const std::vector<std::string> hermitian_kinds{
    "random",   "clustered", "glued Wilkinson", "graded", "rank-deficient", "nearly overflowing", "nearly underflowing",
    "diagonal", "zero"};

// A ratio is an error over what rounding explains. LAPACK's testers allow these.
constexpr double linear_threshold = 30, eigen_threshold = 50;

double factor_ratio(char triangle, const Dense& a, const Dense& factor);
double inverse_ratio(const Dense& a, const Dense& inverse);
// Of found = a b + added.
double product_ratio(const Dense& found, const Dense& a, const Dense& b, const Dense* added = nullptr);
// The worse of residual and orthogonality, in that form of LAPACK's; infinite unless the values rise.
double eigen_ratio(const Dense& a, const Dense& b, std::vector<double> values, const Dense& vectors, int form = 1);
