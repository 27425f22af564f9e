// kernels/dense/reflectors.cl has the layout of the panel.
#include "ops/dense/reduction.hpp"

#include "ops/dense/triangular.hpp"

namespace clstream::core::dense {
namespace {

constexpr int64_t pair_columns = int64_t{2} * DENSE_PANEL;

}  // namespace

// The products begin in the panel's last two columns, and may need both.
Reduction::Reduction(const Steps& steps, const Matrix& a)
    : steps_(steps),
      order_(a.rows),
      a_(a),
      panel_(steps.new_matrix(order_, 2 * pair_columns + 4)),
      inverse_taus_(steps.new_matrix(1, order_)),
      shares_(steps.new_span<double>(ceil_div(order_, DENSE_GROUP))),
      diagonal_(steps.new_span<double>(order_)),
      off_diagonal_(steps.new_span<double>(order_)) {
  for (int64_t column = 0; column < order_; ++column) {
    const int64_t done = column % DENSE_PANEL;
    if (column > 0 && done == 0) update_rest(column);
    update_column(column, done);
    if (column + 1 < order_) reflect_column(column, done);
  }
}

void Reduction::update_column(int64_t column, int64_t done) const {
  steps_.kernels.update_column.launch(steps_.stream, one_item_each(order_), whole(a_), whole(panel_), shares_,
                                      diagonal_, order_, int(column), int(done));
}

void Reduction::reflect_column(int64_t column, int64_t done) const {
  const int64_t products = order_ - column + 2 * done;
  steps_.kernels.multiply_column.launch(steps_.stream, one_item_each(products * steps_.kernels.lanes), whole(a_),
                                        whole(panel_), order_, int(column), int(done));
  steps_.kernels.reflect_column.launch(steps_.stream, one_item_each(order_), whole(a_), whole(panel_), shares_,
                                       off_diagonal_, whole(inverse_taus_), order_, int(column), int(done));
}

// One triangle is updated and mirrored, so that rounding cannot part the two.
void Reduction::update_rest(int64_t first) const {
  update_column(first, DENSE_PANEL);
  const int64_t size = order_ - first;
  const Matrix rest = block_of(a_, first, first, size, size);
  steps_.multiply(rest, -1, {block_of(panel_, first, 0, size, pair_columns)},
                  {block_of(panel_, first, pair_columns, size, pair_columns), 'C'}, 1, Half::lower);
  steps_.copy(rest, rest, {PICK_NOTHING, PICK_NOTHING, PICK_MIRRORED});
  steps_.stream.flush();
}

Tridiagonal Reduction::tridiagonal() const {
  return {diagonal_.to_vector(steps_.stream), off_diagonal_.subspan(0, order_ - 1).to_vector(steps_.stream)};
}

// A block of reflectors is I - V S^-1 V^H, where S is the upper triangle of V^H V with 1 / tau on its diagonal.
void Reduction::transform_back(const Matrix& vectors) const {
  const int64_t count = order_ - 1;
  if (count == 0) return;
  const int64_t most = even_part(count, int64_t{256});
  const Matrix triangles = steps_.new_matrix(most, most);
  const Matrix all_weights = steps_.new_matrix(most, vectors.columns);
  for (int64_t first = (count - 1) / most * most; first >= 0; first -= most) {
    const int64_t width = std::min(most, count - first);
    const Matrix v = block_of(a_, first + 1, first, count - first, width);
    const Matrix z = block_of(vectors, first + 1, 0, count - first, vectors.columns);
    const Matrix s = block_of(triangles, 0, 0, width, width);
    const Matrix weights = block_of(all_weights, 0, 0, width, vectors.columns);
    steps_.multiply(s, 1, {v, 'C'}, {v}, 0, Half::upper);
    steps_.copy({s.data, 1, width, s.ld + 1, s.element_bytes}, block_of(inverse_taus_, 0, first, 1, width));
    steps_.multiply(weights, 1, {v, 'C'}, {z}, 0);
    solve(steps_, {.matrix = s, .is_lower = false}, weights);
    steps_.multiply(z, -1, {v}, {weights}, 1);
  }
}

}  // namespace clstream::core::dense
