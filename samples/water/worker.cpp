#include "worker.hpp"

Worker::Worker(const Matrix& a, clstream::Span<const double> a_on_device, int first_row, int end_row)
    : a_(a),
      c_pattern_(pattern_of_square(a, first_row, end_row)),
      a_by_column_(a.sizes.size()),
      c_(c_pattern_.elements),
      batch_{a_on_device, a_on_device, c_} {
  for (int row = 0; row < std::ssize(a.sizes); ++row) {
    for (const Block& block : a.pattern.rows[row]) a_by_column_[block.column].push_back({row, block.offset});
  }
}

Worker::Stack& Worker::stack_for(int m, int n, int k) {
  for (Stack& stack : stacks_) {
    if (stack.m == m && stack.n == n && stack.k == k) return stack;
  }
  return stacks_.emplace_back(Stack{m, n, k});
}

void Worker::submit(Stack& stack) {
  auto& [full, spare] = stack.buffers;
  // The stream's order keeps this upload behind the kernel that still reads the previous stack.
  const auto entries = stack_on_device_.subspan(0, stack.count);
  entries.upload({full.entries.data(), entries.size()}, stream_);
  full.uploaded.record(stream_);
  batch_.multiply(stack.m, stack.n, stack.k, entries, stream_);
  flops_ += 2.0 * stack.m * stack.n * stack.k * stack.count;
  stack.count = 0;
  std::swap(full, spare);
  stack.buffers[0].uploaded.sync();
}

void Worker::queue_row(int row) {
  std::vector<int> left_offset(a_.sizes.size(), -1);
  for (const Block& left : a_.pattern.rows[row]) left_offset[left.column] = left.offset;
  for (const Block& c : c_pattern_.rows[row - c_pattern_.first_row]) {
    for (const auto [inner, right_offset] : a_by_column_[c.column]) {
      if (left_offset[inner] < 0) continue;
      Stack& stack = stack_for(a_.sizes[row], a_.sizes[c.column], a_.sizes[inner]);
      stack.buffers[0].entries[stack.count++] = {left_offset[inner], right_offset, c.offset};
      if (stack.count == stack_capacity) submit(stack);
    }
  }
}

double Worker::square() {
  flops_ = 0;
  c_.zero(stream_);
  for (int i = 0; i < std::ssize(c_pattern_.rows); ++i) queue_row(c_pattern_.first_row + i);
  for (Stack& stack : stacks_) submit(stack);
  stream_.sync();
  return flops_;
}
