#include "ops/dense/sample.hpp"

#include <cmath>
#include <random>

#include "ops/dense/residual.hpp"

namespace clstream::core::dense {

HostCopy::HostCopy(const Problem::Matrices& shapes) : matrices_(shapes) {
  for (size_t i = 0; i < matrices_.size(); ++i) {
    reals_[i].resize(packed_bytes(shapes[i]) / sizeof(double));
    matrices_[i].data = reinterpret_cast<std::byte*>(reals_[i].data());
    matrices_[i].ld = shapes[i].rows;
  }
}

// The eigenvalues of the random part stay within 2 sqrt(n) or so.
HostCopy HostCopy::sample_for(const Problem& shapes) {
  HostCopy sample(shapes.matrices);
  std::minstd_rand random;
  for (std::vector<double>& reals : sample.reals_) {
    for (double& real : reals) real = 2.0 * static_cast<double>(random()) / std::minstd_rand::modulus - 1;
  }
  for (const Matrix& matrix : {sample.matrices_[Problem::a], sample.matrices_[Problem::b]}) {
    for (int64_t i = 0; i < std::min(matrix.rows, matrix.columns); ++i)
      *reinterpret_cast<double*>(matrix.at(i, i)) += 2 + 4 * std::sqrt(shapes.order());
  }
  return sample;
}

Sample::Sample(const Problem& shapes, HostCopy inputs, Device& device)
    : inputs_(std::move(inputs)), on_device_(shapes) {
  for (const int i : shapes.operands()) {
    const std::span<const std::byte> bytes(inputs_.matrices()[i].data, packed_bytes(shapes.matrices[i]));
    const Use use = shapes.use_of(i);
    operands_[i] = Buffer<std::byte>(bytes, device);
    if (use.is_read && use.is_written) originals_[i] = Buffer<std::byte>(bytes, device);
    on_device_.matrices[i].data = operands_[i].data();
  }
}

void Sample::reset(Stream& stream) const {
  for (size_t i = 0; i < originals_.size(); ++i) {
    if (originals_[i].size() > 0) copy(stream, operands_[i].data(), originals_[i].data(), originals_[i].size());
  }
}

double Sample::residual(Stream& stream) const {
  const HostCopy results(on_device_.matrices);
  for (const int i : on_device_.operands()) operands_[i].download(results.matrices()[i].data, stream);
  Problem on_host = on_device_;
  on_host.matrices = inputs_.matrices();
  return residual_of(on_host, results.matrices());
}

}  // namespace clstream::core::dense
