#include "support.hpp"

#include <future>
#include <random>

void check_mentions(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) CHECK_MESSAGE(occurrences(text, part) > 0, "\"", part, "\" is not in: ", text);
}

void check_failure(int status, clstream_status expected, std::initializer_list<std::string> parts) {
  CHECK_MESSAGE(status == expected, std::string(clstream_last_error()));
  check_mentions(clstream_last_error(), parts);
}

void check_refusal(int status, std::initializer_list<std::string> parts) {
  check_failure(status, CLSTREAM_INVALID_ARGUMENT, parts);
}

std::string refusal_of(const std::function<void()>& call) try {
  call();
  return "";
} catch (const clstream::Error& error) {
  CHECK(error.status() == CLSTREAM_INVALID_ARGUMENT);
  return error.what();
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

clstream_device* device_at(int index) {
  clstream_device* device = nullptr;
  OK(clstream_device_get(index, &device));
  return device;
}

size_t free_on_device() {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  OK(clstream_device_memory(nullptr, &free_bytes, &total_bytes));
  CHECK(free_bytes <= total_bytes);
  return free_bytes;
}

std::string family_name(clstream_type type) {
  const char* name = nullptr;
  OK(clstream_batch_family(nullptr, type, &name));
  return name;
}

void in_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::future<void>> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, body, i);
  for (auto& thread : threads) thread.get();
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
