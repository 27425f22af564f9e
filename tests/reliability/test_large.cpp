// Offsets and lengths that do not fit 32 bits.
#include <clstream/vector.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <span>

#include "child.hpp"
#include "support.hpp"

namespace {

constexpr size_t gibibyte = size_t{1} << 30;

// Three blocks of 3 x 3 that end at element `last` of one buffer, which is otherwise left untouched.
void multiply_up_to(size_t last) {
  const clstream::Buffer<double> buffer(last + 1);
  double* const memory = buffer.data();
  std::vector<double> blocks(27);
  for (size_t i = 0; i < blocks.size(); ++i) blocks[i] = static_cast<double>(i);
  double* const first = memory + last - 26;
  const int at = static_cast<int>(last - 26);
  OK(clstream_memory_upload(nullptr, first, blocks.data(), 27 * sizeof(double)));
  // Enough of them for a kernel of their own. Every other one goes to a spare C, so that a GPU groups them.
  constexpr int count = 350'000;
  std::vector<clstream_offsets> entries;
  for (int i = 0; i < count; ++i) entries.insert(entries.end(), {{at, at + 9, at + 18}, {at, at + 9, at - 9}});
  const std::vector<clstream_task> tasks{{3, 3, 3, at, at + 9, at + 18}, {3, 3, 1, at, at + 9, at + 18}};
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, CLSTREAM_BATCH_B_TRANSPOSED, 3, 3, 3, {1, 0}, memory, memory,
                             memory, entries.data(), 2 * count));
  OK(clstream_batch_multiply_mixed(nullptr, CLSTREAM_DOUBLE, CLSTREAM_BATCH_B_TRANSPOSED, {1, 0}, memory, memory,
                                   memory, tasks.data(), 2));
  OK(clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, 3, 3, memory, OnDevice(std::vector{at + 18}).get(), 1));
  OK(clstream_memory_fill(nullptr, first, 0, 9 * sizeof(double)));
  OK(clstream_memory_copy(nullptr, first + 9, first + 18, 9 * sizeof(double)));
  std::vector<double> expected(27);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      double sum = blocks[18 + 3 * j + i] + blocks[i] * blocks[9 + j];
      for (int l = 0; l < 3; ++l) sum += (count + 1) * blocks[3 * l + i] * blocks[9 + 3 * l + j];
      expected[9 + 3 * i + j] = expected[18 + 3 * i + j] = sum;
    }
  }
  OK(clstream_memory_download(nullptr, blocks.data(), first, 27 * sizeof(double)));
  CHECK(blocks == expected);
}

bool repeats(std::span<const unsigned char> bytes, const Bytes& pattern) {
  const size_t head = std::min(bytes.size(), pattern.size());
  return std::memcmp(bytes.data(), pattern.data(), head) == 0 &&
         std::memcmp(bytes.data(), bytes.data() + head, bytes.size() - head) == 0;
}

// Each kind of transfer covers nearly half of the buffer in one call, and then every byte is compared.
void transfer_across(size_t size, std::span<unsigned char> host) {
  const Bytes pattern = random_bytes(251, 1);  // a prime, so that a shift by a power of two shows
  for (size_t at = 0; at < host.size(); at += pattern.size())
    std::memcpy(&host[at], pattern.data(), std::min(pattern.size(), host.size() - at));
  const size_t length = host.size();
  const size_t far = size - length - 9;
  const clstream::Buffer<unsigned char> memory(size);
  OK(clstream_memory_fill(nullptr, memory.data(), 1, size));
  memory.subspan(far, length).upload(host);
  memory.subspan(7, length).copy_from(memory.subspan(far, length));
  OK(clstream_memory_fill(nullptr, memory.data() + far + 100, 2, length - 100));
  OK(clstream_memory_fill(nullptr, memory.data() + size - 5, 3, 3));

  const std::vector<std::pair<size_t, Bytes>> stretches{
      {7, {1}},        {7 + length, pattern}, {far, {1}},      {far + 100, pattern},
      {size - 9, {2}}, {size - 5, {1}},       {size - 2, {3}}, {size, {1}}};
  size_t begin = 0;
  for (const auto& [end, contents] : stretches) {
    const auto seen = host.first(end - begin);
    memory.subspan(begin, seen.size()).download(seen);
    OK(clstream_stream_sync(nullptr));
    CHECK_MESSAGE(repeats(seen, contents), "from byte ", begin);
    begin = end;
  }
}

}  // namespace

CHILD_CASE("multiplying far into a buffer") { multiply_up_to(5 * gibibyte / sizeof(double) - 1); }

TEST_SUITE("large") {
  TEST_IN_CHILD("a fill lands in its place on a driver that cuts its offset to 31 bits", posing_as("gpu")) {
    const clstream::Buffer<unsigned char> memory(2 * gibibyte + 100);
    const auto tail = memory.subspan(2 * gibibyte);
    Bytes expected(tail.size(), 1);
    tail.upload(expected);
    tail.subspan(3, 70).zero();
    std::fill_n(expected.begin() + 3, 70, 0);
    CHECK(tail.to_vector() == expected);
  }

  TEST_CASE("a buffer of 5 GiB works up to its end, in grouped batches too") {
    run_passing_child("multiplying far into a buffer");
    check_mentions(run_passing_child("multiplying far into a buffer",
                                     {"CLSTREAM_KERNELS=portable", "CLSTREAM_SPECIALIZE=never", "CLSTREAM_VERBOSE=3"}),
                   {"launch place_records on stream \"default\""});
  }

  TEST_CASE("copies and fills of more than 2 GiB touch the right bytes") {
    Bytes host(2 * gibibyte + 1001);
    transfer_across(5 * gibibyte, host);
  }

  // Pieces that reach from the start of 5 GiB to their end, and pieces that all lie beyond 4 GiB.
  TEST_CASE("pitched copies and strides reach across 32 bits") {
    const clstream::Buffer<unsigned char> memory(5 * gibibyte);
    const std::vector given{1.0, 2.0, 3.0};
    const clstream::Buffer<double> packed(3);
    for (const auto& [start, pitch] : {std::pair(size_t{8}, 2 * gibibyte + 8),
                                       {gibibyte, 2 * gibibyte - 8},
                                       {4 * gibibyte + 8, 1000},
                                       {2 * gibibyte - 4000, 16},
                                       {8, 600 << 20}}) {
      unsigned char* const first = memory.data() + start;
      std::vector<double> found(3);
      OK(clstream_memory_upload_2d(nullptr, first, pitch, given.data(), 8, 8, 3));
      CHECK(clstream::Span(reinterpret_cast<double*>(first + 2 * pitch), 1).to_vector()[0] == 3);
      OK(clstream_vector_scale(nullptr, CLSTREAM_DOUBLE, 3, {{2, 0}, nullptr, nullptr}, first, pitch / 8));
      OK(clstream_memory_download_2d(nullptr, found.data(), 8, first, pitch, 8, 3));
      OK(clstream_memory_copy_2d(nullptr, packed.data(), 8, first, pitch, 8, 3));
      CHECK((found == std::vector{2.0, 4.0, 6.0} && packed.to_vector() == found));
    }
  }
}

// It needs a device with a buffer of 16 GiB, so it runs only by name: --test-suite=huge --no-skip
TEST_SUITE("huge" * doctest::skip()) {
  TEST_CASE("offsets work up to the largest int") { multiply_up_to(size_t{INT_MAX} + 8); }

  TEST_CASE("copies and fills of more than 4 GiB touch the right bytes, with pinned memory too") {
    constexpr size_t length = 4 * gibibyte + 1001;
    Bytes pageable(length);
    transfer_across(11 * gibibyte, pageable);
    const clstream::Pinned<unsigned char> pinned(length);
    transfer_across(11 * gibibyte, pinned);
  }
}
