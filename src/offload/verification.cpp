#include "offload/verification.hpp"

#include <cmath>

namespace clstream::core {
namespace {

std::byte* row_of(const Rows& rows, size_t i) {
  return static_cast<std::byte*>(const_cast<void*>(rows.start)) + i * rows.pitch;
}

double real_at(const std::byte* place, Precision precision) {
  return precision == Precision::fp64 ? *reinterpret_cast<const double*>(place)
                                      : *reinterpret_cast<const float*>(place);
}

// Calls visit(value, offset without the gaps).
void for_each_real(const Rows& rows, Precision precision, const auto& visit) {
  const size_t step = ElementType{precision}.real_bytes();
  for (size_t i = 0; i < rows.count; ++i) {
    for (size_t at = 0; at < rows.width; at += step)
      visit(real_at(row_of(rows, i) + at, precision), i * rows.width + at);
  }
}

double relative_difference(const Result& result, std::span<const std::byte> copy) {
  double largest = 0;
  for_each_real(result.rows, result.precision, [&](double found, size_t at) {
    const double expected = real_at(&copy[at], result.precision);
    if (std::isfinite(found) != std::isfinite(expected)) largest = INFINITY;
    if (std::isfinite(found) && std::isfinite(expected)) largest = std::max(largest, std::abs(found - expected));
  });
  const double scale = largest_magnitude({copy.data(), copy.size(), copy.size(), 1}, result.precision);
  return largest > 0 && std::isfinite(largest) ? largest / std::max(scale, result.scale) : largest;
}

}  // namespace

double largest_magnitude(const Rows& rows, Precision precision) {
  double largest = 0;
  for_each_real(rows, precision, [&](double value, size_t) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  });
  return largest;
}

Difference difference_between(const Result& result, std::span<const std::byte> other) {
  const double relative = relative_difference(result, other);
  return {relative, relative <= result.tolerance};
}

Snapshot::Snapshot(std::vector<Result> results) : results_(std::move(results)) {
  for (const Result& result : results_) {
    const Rows& rows = result.rows;
    std::vector<std::byte>& copy = copies_.emplace_back(rows.bytes());
    for (size_t i = 0; i < rows.count; ++i) std::copy_n(row_of(rows, i), rows.width, copy.data() + i * rows.width);
  }
}

void Snapshot::restore() const {
  for (size_t at = 0; at < results_.size(); ++at) {
    const Rows& rows = results_[at].rows;
    for (size_t i = 0; i < rows.count; ++i)
      std::copy_n(copies_[at].data() + i * rows.width, rows.width, row_of(rows, i));
  }
}

Difference Snapshot::difference() const {
  Difference all;
  for (size_t at = 0; at < results_.size(); ++at) all.include(difference_between(results_[at], copies_[at]));
  return all;
}

}  // namespace clstream::core
