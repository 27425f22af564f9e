// One host thread's share of C = A A: some rows of C, a stream, and the stacks that feed it.
#pragma once

#include <array>
#include <clstream/clstream.hpp>
#include <vector>

#include "matrix.hpp"

class Worker {
public:
  Worker(const Matrix& a, clstream::Span<const double> a_on_device, int first_row, int end_row);

  // Computes the rows anew, and returns the number of floating-point operations.
  double square();
  [[nodiscard]] const Pattern& pattern() const { return c_pattern_; }
  [[nodiscard]] std::vector<double> download() const { return c_.to_vector(stream_); }

private:
  static constexpr int stack_capacity = 30000;

  struct Buffer {
    clstream::Pinned<clstream_offsets> entries{stack_capacity};
    clstream::Event uploaded;
  };

  // Products of one shape. The host fills one buffer while the other is on its way to the device.
  struct Stack {
    int m, n, k;
    std::array<Buffer, 2> buffers{};
    int count = 0;
  };

  Stack& stack_for(int m, int n, int k);
  void queue_row(int row);
  void submit(Stack& stack);

  const Matrix& a_;
  Pattern c_pattern_;
  std::vector<std::vector<Block>> a_by_column_;  // `column` holds the block's row
  clstream::Stream stream_{"rows of C"};
  clstream::Buffer<double> c_;
  clstream::Batch<double> batch_;
  clstream::Buffer<clstream_offsets> stack_on_device_{stack_capacity};
  std::vector<Stack> stacks_;
  double flops_ = 0;
};
