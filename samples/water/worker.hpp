// One host thread's share of C = A A: some rows of C, a stream, and the stacks that feed it.
#pragma once

#include <array>
#include <vector>

#include "matrix.hpp"
#include "owners.hpp"

class Worker {
public:
  Worker(const Matrix& a, const double* a_on_device, int first_row, int end_row);

  // Computes the rows anew, and returns the number of floating-point operations.
  double square();
  [[nodiscard]] const Pattern& pattern() const { return c_pattern_; }
  [[nodiscard]] std::vector<double> download() const;

private:
  static constexpr int stack_capacity = 30000;

  struct Buffer {
    PinnedArray<clstream_offsets> entries = make_pinned_array<clstream_offsets>(stack_capacity);
    Event uploaded = make_event();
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
  const double* a_on_device_;
  Pattern c_pattern_;
  std::vector<std::vector<Block>> a_by_column_;  // `column` holds the block's row
  Stream stream_ = make_stream();
  DeviceArray<double> c_;
  DeviceArray<clstream_offsets> stack_on_device_ = make_device_array<clstream_offsets>(stack_capacity);
  std::vector<Stack> stacks_;
  double flops_ = 0;
};
