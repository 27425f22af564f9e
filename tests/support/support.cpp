#include "support.hpp"

#include <random>

void check_mentions(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) CHECK_MESSAGE(occurrences(text, part) > 0, "\"", part, "\" is not in: ", text);
}

void check_failure(int status, clstream_status expected, std::initializer_list<std::string> parts) {
  CHECK_MESSAGE(status == expected, std::string(clstream_last_error()));
  check_mentions(clstream_last_error(), parts);
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

const clstream_device_info& device_info() {
  const clstream_device_info* info = nullptr;
  OK(clstream_device_describe(nullptr, &info));
  return *info;
}

std::string family_name(clstream_type type) {
  const char* name = nullptr;
  OK(clstream_batch_family(nullptr, type, &name));
  return name;
}

Bytes random_bytes(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Bytes bytes(count);
  for (auto& byte : bytes) byte = static_cast<unsigned char>(random());
  return bytes;
}

namespace {
constexpr int slow_side = 64;
constexpr size_t slow_elements = size_t{slow_side} * slow_side;
}  // namespace

SlowWork::SlowWork()
    : count_(device_info().is_gpu != 0 ? 2'000'000 : 5000),
      ones_(std::vector(slow_elements, 1.0)),
      c_(std::vector(slow_elements, 0.0)),
      entries_(std::vector<clstream_offsets>(count_)) {
  // A kernel's first launch may block, so get that over with.
  queue(nullptr);
  OK(clstream_memory_fill(nullptr, c_.get(), 0, slow_elements * sizeof(double)));
  OK(clstream_stream_sync(nullptr));
}

void SlowWork::queue(clstream_stream* stream) const {
  OK(clstream_batch_multiply(stream, CLSTREAM_DOUBLE, 0, slow_side, slow_side, slow_side, {1, 0}, ones_.get(),
                             ones_.get(), c_.get(), entries_.get(), count_));
}

double SlowWork::amount() const { return 1.0 * count_ * slow_side; }
