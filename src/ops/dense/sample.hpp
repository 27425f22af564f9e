// A problem with made-up numbers, for the self-test, a rehearsal and the benchmark.
#pragma once

#include "ops/buffer.hpp"
#include "ops/dense/problem.hpp"

namespace clstream::core::dense {

// The matrices of a problem without gaps, on the host.
class HostCopy {
public:
  // Of those shapes, with zeros.
  explicit HostCopy(const Problem::Matrices& shapes);
  // Random and well conditioned, however its triangles are read.
  static HostCopy sample_for(const Problem& shapes);
  HostCopy(HostCopy&&) = default;

  [[nodiscard]] const Problem::Matrices& matrices() const { return matrices_; }

private:
  Problem::Matrices matrices_;
  std::array<std::vector<double>, Problem::operand_count> reals_;
};

// Such inputs, on the device too.
class Sample {
public:
  Sample(const Problem& shapes, HostCopy inputs, Device& device);

  [[nodiscard]] const Problem& on_device() const { return on_device_; }
  // Puts back those inputs that a call replaces.
  void reset(Stream& stream) const;
  // Of what is on the device now.
  [[nodiscard]] double residual(Stream& stream) const;

private:
  HostCopy inputs_;
  Problem on_device_;
  std::array<Buffer<std::byte>, Problem::operand_count> originals_, operands_;
};

}  // namespace clstream::core::dense
