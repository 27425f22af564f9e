#include "ops/dense/steps.hpp"

#include <cmath>

#include "ops/gemm/on_device.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core::dense {

// Without headroom, which the largest matrices would have no room for.
std::byte* Workspace::take(size_t bytes) {
  if (taken_ == buffers_.size()) buffers_.emplace_back();
  Buffer<std::byte>& buffer = buffers_[taken_++];
  if (buffer.size() < bytes) {
    buffer = {};
    buffer = Buffer<std::byte>(bytes, device_);
  }
  return buffer.data();
}

void Workspace::end_call() {
  size_t room = device_.hardware().memory_bytes / (is_gpu_shared ? 256 : 64);
  for (Buffer<std::byte>& buffer : buffers_) {
    if (buffer.size() > room) buffer = {};
    room -= buffer.size();
  }
  taken_ = 0;
}

Matrix Steps::new_matrix(int64_t rows, int64_t columns, std::optional<ElementType> type) const {
  const auto element_bytes = static_cast<int64_t>(type.value_or(kernels.type).bytes());
  return {workspace_.take(rows * columns * element_bytes), rows, columns, rows, element_bytes};
}

Array Steps::array_at(const std::byte* element) const {
  return {stream.device(), element, kernels.type.bytes(), 0, "a matrix"};
}

void Steps::copy(const Matrix& to, const Matrix& from, Picks picks, std::complex<double> factor) const {
  constexpr int64_t most_columns = 1 << 19;  // keeps the grids within every driver's limits; triangles have fewer
  for (int64_t j = 0; j < to.columns; j += most_columns) {
    const int64_t columns = std::min(most_columns, to.columns - j);
    kernels.copy_picked.launch(stream, one_item_each(to.rows, columns), array_at(to.at(0, j)), to.ld,
                               array_at(from.at(0, j)), from.ld, int(to.rows), int(columns), picks, factor);
  }
}

Matrix Steps::copy_of(const Matrix& from, Picks picks, double factor) const {
  const Matrix to = new_matrix(from.rows, from.columns);
  copy(to, from, picks, factor);
  return to;
}

void Steps::multiply(const Matrix& c, std::complex<double> alpha, const Factor& a, const Factor& b,
                     std::complex<double> beta, Half half) const {
  const ElementType type{Precision::fp64, static_cast<int>(c.element_bytes / sizeof(double))};
  const int64_t depth = a.op == 'N' ? a.matrix.columns : a.matrix.rows;
  gemm::Gemm product{type,          a.op,        b.op,          c.rows,      c.columns, depth,  alpha,
                     a.matrix.data, a.matrix.ld, b.matrix.data, b.matrix.ld, beta,      c.data, c.ld};
  if (half != Half::both) product.triangle.side = half == Half::lower ? 1 : -1;
  if (product.changes_c()) multiply_on_device(stream, product);
}

double Steps::largest_magnitude(const Matrix& matrix, Picks picks, std::string_view role) const {
  const auto on_device = new_span<double>(matrix.columns);
  kernels.find_largest.launch(stream, one_item_each(matrix.columns * kernels.lanes), on_device, array_at(matrix.data),
                              matrix.ld, int(matrix.rows), int(matrix.columns), picks);
  const std::vector<double> largest = on_device.to_vector(stream);
  const auto bad = std::ranges::find_if_not(largest, [](double value) { return std::isfinite(value); });
  if (bad == largest.end()) return *std::ranges::max_element(largest);
  throw BadNumbers(fmt::format("{} has {} in column {} of {}, counted from 1", role,
                               std::isnan(*bad) ? "a NaN" : "an infinity", bad - largest.begin() + 1, largest.size()));
}

}  // namespace clstream::core::dense
