// Device and pinned memory, copies and fills.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <random>

#include "support.hpp"

TEST_SUITE_BEGIN("memory");

TEST_CASE("copies and fills at any offset and length match the same steps on the host") {
  constexpr size_t size = 300'001;
  Bytes model = random_bytes(size, 1);
  const Bytes source = random_bytes(size, 2);
  const OnDevice memory(model);
  const TestStream stream;
  std::mt19937 random(5);
  for (int step = 0; step < 300; ++step) {
    const size_t bytes = random() % (step % 2 == 0 ? 40 : size);
    const size_t to = random() % (size - bytes + 1);
    const size_t from = random() % (size - bytes + 1);
    if (step % 3 == 0) {
      OK(clstream_memory_upload(stream, memory.get() + to, &source[from], bytes));
      std::memcpy(model.data() + to, &source[from], bytes);
    } else if (step % 3 == 1) {
      OK(clstream_memory_copy(stream, memory.get() + to, memory.get() + from, bytes));
      std::memmove(model.data() + to, model.data() + from, bytes);
    } else {
      OK(clstream_memory_fill(stream, memory.get() + to, step, bytes));
      std::memset(model.data() + to, step, bytes);
    }
    REQUIRE(memory.read(stream) == model);
  }
}

TEST_CASE("zero bytes succeed with null pointers") {
  int placeholder = 0;
  for (const auto allocate : {clstream_memory_allocate, clstream_pinned_allocate}) {
    void* pointer = &placeholder;
    OK(allocate(nullptr, 0, &pointer));
    CHECK(pointer == nullptr);
  }
  OK(clstream_memory_upload(nullptr, nullptr, nullptr, 0));
  OK(clstream_memory_download(nullptr, nullptr, nullptr, 0));
  OK(clstream_memory_copy(nullptr, nullptr, nullptr, 0));
  OK(clstream_memory_fill(nullptr, nullptr, 1, 0));
  OK(clstream_memory_free(nullptr));
  OK(clstream_pinned_free(nullptr));
}

TEST_CASE("a bad range or pointer is refused with its values, and nothing changes") {
  const Bytes original = random_bytes(1000, 3);
  Bytes host = original;
  const OnDevice memory(original);
  unsigned char* start = memory.get();
  check_refusal(clstream_memory_upload(nullptr, start + 901, host.data(), 100),
                {"clstream_memory_upload", "100 bytes", "offset 901", "1000 bytes"});
  check_refusal(clstream_memory_download(nullptr, host.data(), start + 1, SIZE_MAX), {"out of range"});
  check_refusal(clstream_memory_fill(nullptr, start + 5000, 0, 1), {"offset 5000"});
  check_refusal(clstream_memory_fill(nullptr, start - 1, 0, 1), {"no live allocation"});
  check_refusal(clstream_memory_copy(nullptr, start, start + 500, 501), {"the source"});
  check_refusal(clstream_memory_copy(nullptr, start, host.data(), 1), {"not a device pointer"});
  check_refusal(clstream_memory_upload(nullptr, start, start + 1, 1), {"must be host memory"});
  check_refusal(clstream_memory_upload(nullptr, start, nullptr, 1), {"null"});
  check_refusal(clstream_memory_free(start + 8), {"8 bytes inside"});
  check_refusal(clstream_memory_free(host.data()), {"not a device pointer"});
  check_refusal(clstream_pinned_free(start), {"device pointer"});
  check_refusal(clstream_memory_allocate(nullptr, 8, nullptr), {"null"});
  CHECK(memory.read() == original);
  CHECK(host == original);
}

TEST_CASE("a freed pointer stays dead when memory is allocated again") {
  void* freed = nullptr;
  OK(clstream_memory_allocate(nullptr, 64, &freed));
  OK(clstream_memory_free(freed));
  const OnDevice successor(Bytes(64, 1));
  check_refusal(clstream_memory_fill(nullptr, freed, 0, 1), {"freed"});
  check_refusal(clstream_memory_free(freed), {"freed"});
  CHECK(successor.read() == Bytes(64, 1));
}

TEST_CASE("pinned memory has its bounds checked too") {
  void* pinned = nullptr;
  OK(clstream_pinned_allocate(nullptr, 100, &pinned));
  char* inside = static_cast<char*>(pinned) + 60;
  const OnDevice memory(Bytes(1000));
  check_refusal(clstream_memory_download(nullptr, inside, memory.get(), 41), {"41 bytes", "offset 60", "pinned"});
  check_refusal(clstream_pinned_free(inside), {"not the start"});
  OK(clstream_pinned_free(pinned));
  check_refusal(clstream_pinned_free(pinned), {"live"});
}

TEST_CASE("an impossible allocation fails, and the next one works") {
  for (const auto allocate : {clstream_memory_allocate, clstream_pinned_allocate}) {
    for (const size_t bytes : {size_t{1} << 50, SIZE_MAX}) {
      void* pointer = nullptr;
      check_failure(allocate(nullptr, bytes, &pointer), CLSTREAM_OUT_OF_MEMORY, {std::to_string(bytes)});
      CHECK(pointer == nullptr);
    }
  }
  CHECK(OnDevice(Bytes(9, 3)).read() == Bytes(9, 3));
}

TEST_CASE("more allocations than a process may have mappings are live at once, and all come back") {
  const size_t free_before = free_on_device();
  std::vector<void*> pointers(70'000);
  for (void*& pointer : pointers) OK(clstream_memory_allocate(nullptr, 16, &pointer));
  CHECK(free_on_device() == free_before - 16 * pointers.size());
  for (void* pointer : pointers) OK(clstream_memory_free(pointer));
  CHECK(free_on_device() == free_before);
}

TEST_CASE("other host memory is done with when a copy returns") {
  const SlowWork work;
  const TestStream stream;
  const OnDevice memory(Bytes(1 << 20));
  Bytes host(1 << 20, 1);
  work.queue(stream);
  OK(clstream_memory_upload(stream, memory.get(), host.data(), host.size()));
  std::ranges::fill(host, 2);
  CHECK(memory.read(stream) == Bytes(1 << 20, 1));
}

TEST_CASE("memory may be freed while queued work still uses it") {
  constexpr size_t size = 32 << 20;
  const SlowWork work;
  const TestStream stream;
  const OnDevice target(Bytes(size, 0));
  void* pinned = nullptr;
  void* between = nullptr;
  OK(clstream_pinned_allocate(nullptr, size, &pinned));
  OK(clstream_memory_allocate(nullptr, size, &between));
  std::memset(pinned, 9, size);
  work.queue(stream);
  OK(clstream_memory_upload(stream, between, pinned, size));
  OK(clstream_memory_copy(stream, target.get(), between, size));
  OK(clstream_memory_free(between));
  OK(clstream_pinned_free(pinned));
  const OnDevice successor(Bytes(size, 4));
  CHECK(target.read(stream) == Bytes(size, 9));
  CHECK(successor.read() == Bytes(size, 4));
}

TEST_SUITE_END();
