#include "batch/fence.hpp"

#include "batch/grouping.hpp"
#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

// Matches Arguments in kernels/fence.cl.
struct FenceArguments {
  int64_t first, first_copy, count;
  int64_t least;
  std::array<int64_t, 3> most;
  int64_t c;
  int64_t element_ints, block_ints;
};

FenceArguments fence_arguments(const Job& job, const Array& copy) {
  const auto sizes = block_sizes(job.largest);
  const int64_t least = job.layout.index_base;
  const auto most = [&](int i) { return least + job.capacities[i] - sizes[i]; };
  const auto ints_in = [](size_t bytes) { return static_cast<int64_t>(bytes / sizeof(int)); };
  return {job.records.start,
          copy.start,
          job.count(),
          least,
          {most(0), most(1), most(2)},
          ints_in(job.c.region.offset),
          ints_in(job.type.bytes()),
          ints_in(sizes[2] * job.type.bytes())};
}

}  // namespace

Fence::Fence(Device& device)
    : source_(Source::embedded("fence.cl")), kernel_(Kernel::get(device, source_, "fence_entries")) {
  require_self_test(device, source_, [&](Stream& stream) { return confines_rightly(stream); });
}

const Fence& Fence::of(Device& device) {
  return state_of<TriedOnce<Fence>>(device).get([&] { return Fence(device); });
}

// Grouping and the families use the start of the scratch memory, so the copy lies behind the most that they need.
void Fence::confine(Stream& stream, Job& job) const {
  const size_t taken = Grouper::scratch_bytes(job);
  Array copy(stream.workspace().scratch(taken + job.layout.bytes()));
  copy.region.offset = taken;
  copy.start = static_cast<int64_t>(taken / sizeof(int));
  const int items = stream.device().hardware().group_items(256);
  kernel_.launch(stream, Grid(ceil_div(job.count(), items), items), fence_arguments(job, copy), job.records.buffer(),
                 copy.buffer(), job.c.buffer());
  job.records = copy;
}

bool Fence::confines_rightly(Stream& stream) const {
  const std::vector zeros(4, 0);
  Job job = Job::of_copies(stream, {Precision::fp32}, {1, 1, 1}, false, zeros, zeros, zeros,
                           {{3, 1, 0}, {-5, 0, 1}, {1, 2, 7}});
  job.capacities = {4, 3, 3};
  const Workspace::Claim claim(stream.workspace());
  confine(stream, job);
  return to_host<int>(stream, job.records.region, 9) == std::vector{3, 1, 0, 0, 0, 1, 1, 2, 2} &&
         to_host<int>(stream, job.c.region, 4) == std::vector{0, -1, -1, 0};
}

}  // namespace clstream::core
