#include "ops/dense/triangular.hpp"

namespace clstream::core::dense {
namespace {

// Whether the first unknown can be found first.
bool runs_forward(const Triangular& t) { return (t.is_lower == (t.op == 'N')) == t.is_left; }

int64_t first_half_of(int64_t order, const Steps& steps) { return round_up(ceil_div(order, 2), steps.kernels.block); }

Range squares(int64_t count) {
  constexpr size_t items = size_t{DENSE_SQUARE} * DENSE_SQUARE;
  return Range::covering(count * items, items);
}

// The kernel knows only a lower triangle on the left. One on the right is transposed, and an upper one read backwards.
void substitute(const Steps& steps, const Triangular& t, const Matrix& b) {
  const int64_t order = t.matrix.rows;
  const bool is_transposed = (t.op == 'N') != t.is_left;
  const int64_t direction = runs_forward(t) ? 1 : -1;
  const int64_t start = runs_forward(t) ? 0 : order - 1;
  const Substitution how{.row_step = direction * (is_transposed ? t.matrix.ld : 1),
                         .column_step = direction * (is_transposed ? 1 : t.matrix.ld),
                         .unknown_step = direction * (t.is_left ? 1 : b.ld),
                         .side_step = t.is_left ? b.ld : 1,
                         .order = int(order),
                         .sides = int(t.is_left ? b.columns : b.rows),
                         .is_conjugate = int(t.op == 'C'),
                         .is_unit = int(t.is_unit)};
  steps.kernels.substitute.launch(steps.stream, squares(ceil_div(how.sides, DENSE_SQUARE)),
                                  steps.array_at(t.matrix.at(start, start)),
                                  steps.array_at(t.is_left ? b.at(start, 0) : b.at(0, start)), how);
}

// Of some columns, from their diagonal down, which all earlier ones have updated.
void factor_columns(const Steps& steps, const Matrix& a, int64_t first_row, Span<double> flaw) {
  const int64_t width = a.columns;
  if (width <= steps.kernels.block) {
    steps.kernels.factor_block.launch(steps.stream, squares(1), steps.array_at(a.data), a.ld, int(width),
                                      int(first_row), flaw);
    const Triangular top{.matrix = block_of(a, 0, 0, width, width), .is_left = false, .op = 'C'};
    if (a.rows > width) substitute(steps, top, block_of(a, width, 0, a.rows - width, width));
    return;
  }
  const int64_t half = first_half_of(width, steps);
  const Matrix right = block_of(a, half, half, a.rows - half, width - half);
  factor_columns(steps, block_of(a, 0, 0, a.rows, half), first_row, flaw);
  steps.multiply(right, -1, {block_of(a, half, 0, right.rows, half)}, {block_of(a, half, 0, right.columns, half), 'C'},
                 1, Half::lower);
  factor_columns(steps, right, first_row + half, flaw);
}

}  // namespace

void solve(const Steps& steps, const Triangular& t, const Matrix& b) {
  const int64_t order = t.matrix.rows;
  if (order <= steps.kernels.block) return substitute(steps, t, b);
  const int64_t half = first_half_of(order, steps);
  const auto piece = [&](int64_t first, int64_t count) {
    Triangular own = t;
    own.matrix = block_of(t.matrix, first, first, count, count);
    return std::pair(own, t.is_left ? block_of(b, first, 0, count, b.columns) : block_of(b, 0, first, b.rows, count));
  };
  const auto [early, known] = runs_forward(t) ? piece(0, half) : piece(half, order - half);
  const auto [late, open] = runs_forward(t) ? piece(half, order - half) : piece(0, half);
  const Factor between{
      t.is_lower ? block_of(t.matrix, half, 0, order - half, half) : block_of(t.matrix, 0, half, half, order - half),
      t.op};
  solve(steps, early, known);
  t.is_left ? steps.multiply(open, -1, between, {known}, 1) : steps.multiply(open, -1, {known}, between, 1);
  solve(steps, late, open);
}

// One GEMM does twice the flops, and yet takes less time than the many launches that would spare them.
void multiply(const Steps& steps, const Triangular& t, const Matrix& b, std::complex<double> alpha) {
  const Factor triangle{t.matrix, t.op};
  const Factor before{steps.copy_of(b)};
  t.is_left ? steps.multiply(b, alpha, triangle, before, 0) : steps.multiply(b, alpha, before, triangle, 0);
}

void factor(const Steps& steps, const Matrix& a, std::string_view role) {
  const auto on_device = steps.new_span<double>(2);
  on_device.zero(steps.stream);
  factor_columns(steps, a, 0, on_device);
  const std::vector<double> flaw = on_device.to_vector(steps.stream);
  const auto minor = static_cast<int>(flaw[1]);
  if (minor == 0) return;
  throw BadNumbers(
      fmt::format("{} is not positive definite: its leading minor of order {} has the pivot {}", role, minor, flaw[0]),
      minor);
}

}  // namespace clstream::core::dense
