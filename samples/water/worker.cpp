#include "worker.hpp"

Worker::Worker(const Matrix& a, const double* a_on_device, int first_row, int end_row)
    : a_(a),
      a_on_device_(a_on_device),
      c_pattern_(pattern_of_square(a, first_row, end_row)),
      a_by_column_(a.sizes.size()),
      c_(make_device_array<double>(c_pattern_.elements)) {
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
  check(clstream_memory_upload(stream_.get(), stack_on_device_.get(), full.entries.get(),
                               stack.count * sizeof(clstream_offsets)));
  check(clstream_event_record(full.uploaded.get(), stream_.get()));
  check(clstream_batch_multiply(stream_.get(), CLSTREAM_DOUBLE, 0, stack.m, stack.n, stack.k, {1, 0}, a_on_device_,
                                a_on_device_, c_.get(), stack_on_device_.get(), stack.count));
  flops_ += 2.0 * stack.m * stack.n * stack.k * stack.count;
  stack.count = 0;
  std::swap(full, spare);
  check(clstream_event_sync(stack.buffers[0].uploaded.get()));
}

void Worker::queue_row(int row) {
  std::vector<int> left_offset(a_.sizes.size(), -1);
  for (const Block& left : a_.pattern.rows[row]) left_offset[left.column] = left.offset;
  for (const Block& c : c_pattern_.rows[row - c_pattern_.first_row]) {
    for (const auto [inner, right_offset] : a_by_column_[c.column]) {
      if (left_offset[inner] < 0) continue;
      Stack& stack = stack_for(a_.sizes[row], a_.sizes[c.column], a_.sizes[inner]);
      stack.buffers[0].entries.get()[stack.count++] = {left_offset[inner], right_offset, c.offset};
      if (stack.count == stack_capacity) submit(stack);
    }
  }
}

double Worker::square() {
  flops_ = 0;
  check(clstream_memory_fill(stream_.get(), c_.get(), 0, c_pattern_.elements * sizeof(double)));
  for (int i = 0; i < std::ssize(c_pattern_.rows); ++i) queue_row(c_pattern_.first_row + i);
  for (Stack& stack : stacks_) submit(stack);
  check(clstream_stream_sync(stream_.get()));
  return flops_;
}

std::vector<double> Worker::download() const {
  std::vector<double> values(c_pattern_.elements);
  check(clstream_memory_download(stream_.get(), values.data(), c_.get(), values.size() * sizeof(double)));
  return values;
}
