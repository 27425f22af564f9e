// What the batch calls accept and refuse, and the operations on blocks.
#include <climits>

#include "child.hpp"
#include "problem.hpp"

namespace {

struct SmallBatch {
  const std::vector<double> ones = std::vector(100, 1.0);
  OnDevice<double> a{ones}, b{ones}, c{ones};

  clstream_status fixed(int m, int n, int k, const clstream_offsets* entries, int count, int flags = 0) const {
    return clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, flags, m, n, k, {1, 0}, a.get(), b.get(), c.get(), entries,
                                   count);
  }
  [[nodiscard]] clstream_status mixed(const std::vector<clstream_task>& tasks) const {
    return clstream_batch_multiply_mixed(nullptr, CLSTREAM_DOUBLE, 0, {1, 0}, a.get(), b.get(), c.get(), tasks.data(),
                                         static_cast<int>(tasks.size()));
  }
};

void multiply_repeatedly(int side, int count, int times) {
  const OnDevice ones(std::vector(size_t{1} * side * side, 1.0));
  const OnDevice c(std::vector(size_t{1} * side * side, 0.0));
  const std::vector<clstream_task> tasks(count, {side, side, side, 0, 0, 0});
  for (int i = 0; i < times; ++i) {
    OK(clstream_batch_multiply_mixed(nullptr, CLSTREAM_DOUBLE, 0, {1, 0}, ones.get(), ones.get(), c.get(), tasks.data(),
                                     count));
  }
  CHECK(c.read() == std::vector(size_t{1} * side * side, 1.0 * side * count * times));
  OK(clstream_compiler_sync());
}

}  // namespace

CHILD_CASE("a few products") { multiply_repeatedly(3, 3000, 3); }
CHILD_CASE("many products") { multiply_repeatedly(3, 3000, 4); }
CHILD_CASE("heavy products") { multiply_repeatedly(128, 240, 1); }
CHILD_CASE("millions of products") { multiply_repeatedly(3, 100'000, 100); }

TEST_SUITE_BEGIN("batch");

TEST_CASE("an empty batch succeeds with null pointers") {
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 0, 0, 0, {1, 0}, nullptr, nullptr, nullptr, nullptr, 0));
  OK(clstream_batch_multiply_mixed(nullptr, CLSTREAM_FLOAT, 0, {1, 0}, nullptr, nullptr, nullptr, nullptr, 0));
  OK(clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, 2, 3, nullptr, nullptr, 0));
  OK(clstream_blocks_squared_norms(nullptr, CLSTREAM_DOUBLE, nullptr, nullptr, nullptr, 0, nullptr));
}

TEST_CASE("a bad batch is refused with its cause, and C stays") {
  const SmallBatch batch;
  const clstream_offsets entry{0, 0, 0};
  check_refusal(batch.fixed(2, 0, 2, &entry, 1), {"2x0x2"});
  check_refusal(batch.fixed(-2, 2, -2, &entry, 1), {"-2x2x-2"});
  check_refusal(batch.fixed(INT_MAX, INT_MAX, 1, &entry, 1), {"2147483647"});
  check_refusal(batch.fixed(11, 2, 10, &entry, 1), {"A", "out of range"});
  check_refusal(batch.fixed(2, 2, 2, &entry, -1), {"count -1"});
  check_refusal(batch.fixed(2, 2, 2, nullptr, 1), {"null"});
  check_refusal(batch.fixed(2, 2, 2, &entry, 1, 64), {"flags"});
  check_refusal(batch.fixed(2, 2, 2, &entry, 1, CLSTREAM_BATCH_ONE_BASED), {"entry 0", "offset 0"});
  check_refusal(batch.fixed(2, 2, 2, OnDevice(std::vector{entry}).get(), 2), {"the list", "out of range"});
  for (const int position : {0, 17, 38}) {
    std::vector<clstream_task> tasks(39, {2, 2, 2, 0, 0, 0});
    const std::string name = "entry " + std::to_string(position);
    for (const clstream_task bad : {clstream_task{2, 2, 0, 0, 0, 0},
                                    {-1, 2, 2, 0, 0, 0},
                                    {65536, 65536, 1, 0, 0, 0},
                                    {2, 2, 2, -1, 0, 0},
                                    {2, 2, 2, 0, 0, 97},
                                    {2, 2, 2, 0, INT_MAX, 0}}) {
      tasks[position] = bad;
      check_refusal(batch.mixed(tasks), {name});
    }
  }
  const auto with = [&](clstream_scalar alpha, const void* a) {
    return clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 2, 2, 2, alpha, a, batch.b.get(), batch.c.get(), &entry,
                                   1);
  };
  check_refusal(with({1, 2}, batch.a.get()), {"imaginary"});
  check_refusal(with({1, 0}, batch.ones.data()), {"A", "not a device pointer"});
  check_refusal(with({1, 0}, reinterpret_cast<char*>(batch.a.get()) + 3), {"aligned"});
  CHECK(batch.c.read() == batch.ones);
}

TEST_CASE("a list on the host cannot lead a Batch past its spans") {
  const clstream::Buffer ones(std::vector(20, 1.0));
  const clstream::Buffer c(std::vector(20, 0.0));
  const clstream::Batch<double> batch{ones.subspan(0, 4), ones.subspan(0, 6), c.subspan(2, 8)};
  const auto with_entry = [&](clstream_offsets entry) {
    batch.multiply(2, 2, 2, std::vector<clstream_offsets>{{0, 0, 0}, entry});
  };
  CHECK_THROWS_WITH(with_entry({1, 0, 0}), doctest::Contains("entry 1 (counting from 0) is out of range: its A"));
  CHECK_THROWS_WITH(with_entry({0, 3, 0}), doctest::Contains("its B"));
  CHECK_THROWS_WITH(with_entry({0, 0, 5}), doctest::Contains("the array has 8"));
  CHECK_THROWS_WITH(batch.multiply(3, 1, 2, std::vector<clstream_offsets>(1)), doctest::Contains("A has 4 elements"));
  std::vector<clstream_task> tasks{{1, 1, 1, 3, 5, 7}, {2, 2, 2, 0, 2, 5}};
  CHECK_THROWS_WITH(batch.multiply(tasks), doctest::Contains("entry 1"));
  tasks[1].c = 3;
  batch.multiply(tasks);
  CHECK(c.subspan(4, 7).to_vector() == std::vector<double>{0, 2, 2, 2, 2, 1, 0});
}

TEST_CASE("one on the device leaves NaN within the span instead") {
  using Complex = std::complex<float>;
  const clstream::Buffer ones(std::vector<Complex>(20, 1));
  const clstream::Buffer c(std::vector<Complex>(12));
  std::vector<clstream_offsets> entries(300, {3, 2, 1});
  entries.insert(entries.end(), {{4, 1, 3}, {1, 0, 5}, {1, 1, INT_MAX}});
  const clstream::Batch<Complex> batch{ones.subspan(1, 4), ones.subspan(0, 2), c.subspan(1, 10), 1,
                                       CLSTREAM_BATCH_ONE_BASED};
  batch.multiply(2, 1, 1, clstream::Buffer(entries));
  std::vector<float> found;
  for (const Complex value : c.to_vector())
    found.push_back(std::isnan(value.real()) && std::isnan(value.imag()) ? -1 : std::abs(value));
  CHECK(found == std::vector<float>{0, 300, 300, -1, -1, -1, -1, 0, 0, -1, -1, 0});
}

TEST_CASE("also on a GPU, which sorts that list") {
  run_passing_child("one on the device leaves NaN within the span instead",
                    posing_as("gpu", {"CLSTREAM_REPRODUCIBLE=1"}));
}

TEST_CASE("one odd task anywhere makes a batch mixed") {
  for (int position = 0; position < 70; ++position) {
    const SmallBatch batch;
    std::vector<clstream_task> tasks(70, {1, 1, 4, 0, 0, 0});
    tasks[position].k = position % 2 == 0 ? 3 : 8;
    OK(batch.mixed(tasks));
    CHECK(batch.c.read()[0] == 1 + 69 * 4 + tasks[position].k);
  }
}

TEST_IN_CHILD("CLSTREAM_CHECK finds the entry that is out of range", {"CLSTREAM_CHECK=1"}) {
  const SmallBatch batch;
  const OnDevice entries(std::vector<clstream_offsets>{{0, 0, 0}, {96, 96, 96}, {0, 97, 0}});
  check_refusal(batch.fixed(2, 2, 2, entries.get(), 3), {"entry 2", "its B", "offset 97"});
  check_refusal(batch.mixed({{1, 1, 1, 99, 99, 99}, {3, 3, 3, 0, 0, 92}}), {"entry 1", "its C"});
  const OnDevice offsets(std::vector{0, 95});
  check_refusal(clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, 2, 3, batch.c.get(), offsets.get(), 2),
                {"block 1", "offset 95"});
  CHECK(batch.c.read() == batch.ones);
  OK(batch.fixed(2, 2, 2, entries.get(), 2));
  CHECK(batch.c.read().back() == 3);
}

TEST_CASE("a shape gets its own kernel once it has earned it, or that is in the cache") {
  const TemporaryFolder cache;
  const auto own_kernels = [&](const std::string& pose, const std::string& test_case) {
    const Environment environment{"CLSTREAM_VERBOSE=2", "CLSTREAM_SPECIALIZE=auto",
                                  "CLSTREAM_KERNELS=", "CLSTREAM_CACHE_DIR=" + cache.path().string()};
    return occurrences(run_passing_child(test_case, posing_as(pose, environment)), "-DM=");
  };
  CHECK(own_kernels("gpu", "a few products") == 0);
  CHECK(own_kernels("gpu", "many products") == 1);
  CHECK(own_kernels("gpu", "a few products") == 1);
  CHECK(own_kernels("gpu", "heavy products") == 1);
  CHECK(own_kernels("cpu", "many products") == 0);  // where the compile takes a core from the products
  CHECK(own_kernels("cpu", "millions of products") == 1);
}

TEST_CASE("blocks of any size and type are transposed in place") {
  std::mt19937 random(3);
  for (const clstream_type type : all_types) {
    for (const auto& [m, n, count] :
         {std::array{1, 9, 3}, {5, 13, 5000}, {23, 23, 7}, {32, 6, 3}, {80, 79, 3}, {1100, 1001, 1}}) {
      std::vector<int> offsets;
      for (int i = count - 1; i >= 0; --i) offsets.push_back(1 + i * (m * n + 1));
      std::vector<Number> data(offsets[0] + m * n + 1);
      for (Number& value : data) value = random_number(type, random);
      auto expected = data;
      for (const int offset : offsets) {
        for (int i = 0; i < m * n; ++i) expected[offset + i % m * n + i / m] = data[offset + i];
      }
      const OnDevice blocks(encode(data, type), 8);
      OK(clstream_blocks_transpose(nullptr, type, m, n, blocks.get(), OnDevice(offsets, 1).get(), count));
      CHECK(blocks.read() == encode(expected, type));
    }
  }
}

TEST_CASE("so they are on a GPU, where small blocks pass through local memory") {
  run_passing_child("blocks of any size and type are transposed in place", posing_as("gpu"));
}

TEST_CASE("norms are sums of squares") {
  std::mt19937 random(4);
  const std::vector offsets{3, 0, 5, 700};
  const std::vector sizes{1, 0, 529, 10'000};
  for (const clstream_type type : all_types) {
    std::vector<Number> data(10'700);
    for (Number& value : data) value = random_number(type, random);
    const OnDevice norms(std::vector(5, -1.0F), 1);
    OK(clstream_blocks_squared_norms(nullptr, type, OnDevice(encode(data, type), 8).get(), OnDevice(offsets, 2).get(),
                                     OnDevice(sizes, 3).get(), 4, norms.get()));
    const auto actual = norms.read();
    for (size_t block = 0; block < sizes.size(); ++block) {
      double expected = 0;
      for (int i = 0; i < sizes[block]; ++i) expected += std::norm(data[offsets[block] + i]);
      CHECK(std::abs(actual[block] - expected) <= 1e-7 * expected);
    }
    CHECK(actual.back() == -1);
  }
}

TEST_SUITE_END();
