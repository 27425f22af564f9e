// A CPU takes no locks for a batch that it finds sorted. Missing one step back would only show as a rare race.
#include "ops/batch/batch_kernel.hpp"
#include "ops/batch/tuning.hpp"
#include "ops/buffer.hpp"
#include "support.hpp"

TEST_CASE("the CPU's kernel sees a single step back of C anywhere, and none of A or B" * doctest::test_suite("batch")) {
  namespace core = clstream::core;
  constexpr int count = 1100;
  core::Device& device = core::default_device();
  if (!device.hardware().is_cpu()) return;
  const core::Variant variant{{}, true, {1, 1, 1}, true};
  core::Source source = source_of(device, core::cpu_family, variant, tiling_for(device, core::cpu_family, variant));
  source.text += R"(
    kernel void try_each_step_back(global int* records, int count, global int* verdicts) {
      const Batch batch = {{.count = count, .stride = 3}, records};
      for (int at = 0; at < count; ++at) {
        records[3 * at + 2] -= 2;
        verdicts[at] = is_sorted_by_c(&batch);
        records[3 * at + 2] += 2;
      }
    })";
  std::vector<int> records;
  for (int i = 0; i < count; ++i) records.insert(records.end(), {count - i, i % 7, 2 + i});
  const core::Buffer on_device(records, device);
  const core::Buffer<int> verdicts(count, device);
  const core::OpenStream stream(device, "test");
  core::Kernel::get(device, source, "try_each_step_back").launch(*stream, core::Grid(1, 1), on_device, count, verdicts);
  std::vector<int> only_the_first(count);
  only_the_first[0] = 1;
  CHECK(verdicts.to_vector(*stream) == only_the_first);
}
