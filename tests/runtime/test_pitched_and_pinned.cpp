// Pitched copies, and memory of the host's own that is pinned.
#include <future>
#include <random>
#include <set>
#include <thread>

#include "child.hpp"
#include "support.hpp"

namespace {

struct Pieces {
  size_t start, pitch;

  [[nodiscard]] size_t at(size_t piece, size_t byte) const { return start + piece * pitch + byte; }
};

struct Copy2d {
  static constexpr size_t bytes = 400;
  size_t width, count;
  Pieces to, from;

  explicit Copy2d(std::mt19937& random)
      : width(1 + random() % 7),
        count(1 + random() % 9),
        to{random() % 99, width + random() % 20},
        from{random() % 99, width + random() % 20} {}

  [[nodiscard]] Bytes applied(Bytes target, const Bytes& source) const {
    for (size_t i = 0; i < width * count; ++i)
      target[to.at(i / width, i % width)] = source[from.at(i / width, i % width)];
    return target;
  }
  [[nodiscard]] bool overlaps() const {
    std::set<size_t> touched;
    for (size_t i = 0; i < width * count; ++i)
      touched.insert({to.at(i / width, i % width), from.at(i / width, i % width)});
    return touched.size() < 2 * width * count;
  }
  clstream_status by(decltype(clstream_memory_copy_2d) call, unsigned char* target, const unsigned char* source) const {
    return call(nullptr, target + to.start, to.pitch, source + from.start, from.pitch, width, count);
  }
};

}  // namespace

TEST_SUITE_BEGIN("memory");

TEST_CASE("pitched copies move their pieces and nothing else, to and from pageable and pinned memory") {
  std::mt19937 random(8);
  const Bytes old = random_bytes(Copy2d::bytes, 1);
  for (int round = 0; round < 60; ++round) {
    const Copy2d copy(random);
    Bytes host = random_bytes(Copy2d::bytes, 2);
    const Bytes expected = copy.applied(old, host);
    const auto pin = round % 2 == 0 ? std::make_unique<clstream::Pin>(host) : nullptr;
    const OnDevice source(host, 3);
    const OnDevice uploaded(old, 5);
    const OnDevice copied(old);
    OK(copy.by(clstream_memory_upload_2d, uploaded.get(), host.data()));
    OK(copy.by(clstream_memory_copy_2d, copied.get(), source.get()));
    CHECK((uploaded.read() == expected && copied.read() == expected));
    std::ranges::copy(old, host.begin());
    OK(copy.by(clstream_memory_download_2d, host.data(), source.get()));
    if (pin) OK(clstream_stream_sync(nullptr));
    CHECK(host == expected);
  }
}

TEST_CASE("within one allocation, a pitched copy is refused exactly if its two sides share a byte") {
  std::mt19937 random(9);
  const Bytes old = random_bytes(Copy2d::bytes, 3);
  for (int round = 0; round < 400; ++round) {
    const Copy2d copy(random);
    const OnDevice memory(old);
    const clstream_status status = copy.by(clstream_memory_copy_2d, memory.get(), memory.get());
    if (copy.overlaps()) check_refusal(status, {"overlap"});
    CHECK(memory.read() == (copy.overlaps() ? old : copy.applied(old, old)));
  }
}

TEST_CASE("a pitched copy may have more pieces than 16 bits count") {
  const Bytes given = random_bytes(200'001, 5);
  Bytes found(given.size());
  const OnDevice spread(Bytes(3 * given.size()));
  const OnDevice packed(found);
  OK(clstream_memory_upload_2d(nullptr, spread.get(), 3, given.data(), 1, 1, given.size()));
  OK(clstream_memory_download_2d(nullptr, found.data(), 1, spread.get(), 3, 1, given.size()));
  OK(clstream_memory_copy_2d(nullptr, packed.get(), 1, spread.get(), 3, 1, given.size()));
  CHECK((found == given && packed.read() == given));
}

TEST_CASE("a wrong pitch is refused") {
  Bytes host(100);
  const OnDevice memory(host);
  check_refusal(clstream_memory_upload_2d(nullptr, memory.get(), 9, host.data(), 10, 10, 2),
                {"destination", "9 bytes", "width of 10"});
  check_refusal(clstream_memory_download_2d(nullptr, host.data(), 10, memory.get(), 46, 10, 3),
                {"source", "102 bytes"});
  check_refusal(clstream_memory_upload_2d(nullptr, memory.get(), SIZE_MAX / 2 + 1, host.data(), 1, 1, 3),
                {"no memory"});
  OK(clstream_memory_copy_2d(nullptr, nullptr, 0, nullptr, 0, 5, 0));
}

TEST_CASE("C++ copies rectangles in elements, and refuses a side that is too short") {
  const std::vector<int> matrix{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const clstream::Buffer<int> corner(4);
  const clstream::Buffer spread(std::vector(6, 0));
  corner.upload_2d(std::span(matrix).subspan(4), {.rows = 2, .columns = 2, .from_pitch = 3});
  spread.copy_2d_from(corner, {.rows = 2, .columns = 2, .to_pitch = 4});
  CHECK(spread.to_vector() == std::vector{5, 6, 0, 0, 8, 9});
  std::vector<int> row(2);
  spread.download_2d(row, {.rows = 1, .columns = 2, .from_pitch = 4});
  CHECK(row == std::vector{5, 8});
  CHECK_THROWS_WITH(spread.download_2d(row, {.rows = 1, .columns = 3}), doctest::Contains("too few"));
  CHECK_THROWS_WITH(corner.upload_2d(matrix, {.rows = 2, .columns = 2, .from_pitch = 1}), doctest::Contains("pitch"));
}

TEST_CASE("a wait for a stream covers the copies behind a slow host function") {
  const clstream::Pinned<int> value(1);
  const clstream::Buffer memory(std::vector{0});
  value[0] = 0;
  clstream::StreamView().call([&] { std::this_thread::sleep_for(std::chrono::milliseconds(50)), value[0] = 7; });
  memory.upload(value);
  OK(clstream_stream_sync(nullptr));
  CHECK(value[0] == 7);
  CHECK(memory.to_vector()[0] == 7);
}

TEST_CASE("pinning keeps the contents, and makes copies asynchronous where they lie wholly inside") {
  const Bytes contents = random_bytes(3'000'000, 4);
  Bytes host = contents;
  // Two ranges that meet inside a page.
  OK(clstream_host_pin(nullptr, &host[1], 2'000'000));
  OK(clstream_host_pin(nullptr, &host[2'000'001], 1000));
  CHECK(host == contents);
  const OnDevice memory(host);
  std::promise<void> release;
  const bool pins = device_info().is_gpu == 0 || std::string(device_info().vendor).starts_with("NVIDIA");
  const bool defers = pins && !std::string(device_info().name).starts_with("basic");
  if (defers) clstream::StreamView().call([gate = release.get_future()] { gate.wait_for(std::chrono::seconds(20)); });
  OK(clstream_memory_download(nullptr, &host[1], memory.get() + 2, 2'000'000));
  CHECK((host == contents) == defers);
  release.set_value();
  OK(clstream_host_unpin(&host[2'000'001]));
  CHECK(std::equal(&host[1], &host[2'000'001], &contents[2]));
  OK(clstream_memory_download(nullptr, &host[1], memory.get() + 1, host.size() - 1));
  CHECK(host == contents);
  host[5] = ~contents[5];
  OK(clstream_host_unpin(&host[1]));
  CHECK(host[5] != contents[5]);
}

TEST_CASE("so it does on NVIDIA, whose driver is asked to pin") {
  run_passing_child("pinning keeps the contents*", posing_as("sm_70"));
}

TEST_CASE("on other GPUs, those copies are complete on return") {
  run_passing_child("pinning keeps the contents*", posing_as("gfx906"));
}

TEST_CASE("memory is pinned only once, and released by the call that belongs to it") {
  Bytes host(1000);
  const clstream::Pinned<char> allocated(100);
  OK(clstream_host_pin(nullptr, &host[100], 100));
  for (const auto& [first, bytes] : {std::pair(100, 100), {0, 101}, {199, 5}, {0, 1000}})
    check_refusal(clstream_host_pin(nullptr, &host[first], bytes), {"already pinned", std::to_string(bytes)});
  check_refusal(clstream_host_pin(nullptr, &allocated[3], 1), {"already pinned"});
  check_refusal(clstream_host_unpin(allocated.data()), {"clstream_pinned_free"});
  check_refusal(clstream_pinned_free(&host[100]), {"clstream_host_unpin"});
  OK(clstream_host_unpin(&host[100]));
  check_refusal(clstream_host_unpin(&host[100]), {"not the start"});
}

TEST_SUITE_END();
