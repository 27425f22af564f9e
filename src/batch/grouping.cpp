#include "batch/grouping.hpp"

#include <cstring>

#include "base/log.hpp"
#include "batch/record_scan.hpp"
#include "programs/background.hpp"
#include "programs/program.hpp"
#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

constexpr int bins = 8191;  // prime, so that no pattern of offsets crowds into a few
constexpr int slots = 8192;
static_assert(slots < Workspace::counter_count, "the kernel needs one more counter as a ticket");

// Grouping takes two short launches, which is as long as about this many atomic adds.
constexpr double atomics_worth_grouping = 4.5e6;

// Matches Arguments in kernels/group_by_c.cl.
struct GroupingArguments {
  int64_t first;
  int count, stride, c_field, bin_width;
};

// The order of records on the device cannot be seen in time for their own launch. But hosts keep to their habits, so
// now and then a few are fetched in the background, and they speak for the later batches of that shape.
class OrderSampler {
public:
  bool expects_scattered(Stream& stream, const Job& job) {
    const std::lock_guard lock(mutex_);
    if (arrival_.device != nullptr) {
      if (arrival_.reached()) judge_sample();
    } else if (launches_++ % launches_between_samples == 0 && job.count() >= sample_count && !stream.is_held()) {
      fetch_sample(stream, job);
    }
    return scattered_;
  }

private:
  static constexpr int sample_count = 64;
  static constexpr size_t sample_bytes = sample_count * sizeof(clstream_offsets);
  static constexpr unsigned launches_between_samples = 32;

  void fetch_sample(Stream& stream, const Job& job) {
    if (!sample_) sample_.emplace(stream.device(), sample_bytes);
    const size_t middle = job.records.region.offset + (job.count() - sample_count) / 2 * sizeof(clstream_offsets);
    stream.queue().enqueueReadBuffer(job.records.buffer(), CL_FALSE, middle, sample_bytes, sample_->data(), nullptr,
                                     &arrival_.event);
    arrival_.device = &stream.device();
  }

  void judge_sample() {
    scattered_ = scan_records({.count = sample_count, .host = reinterpret_cast<int*>(sample_->data())}).scattered;
    arrival_ = {};
  }

  Mutex mutex_;  // lock 2
  std::optional<PinnedBuffer> sample_;
  Marker arrival_;
  unsigned launches_ = 0;
  bool scattered_ = false;
};

bool is_worth_grouping(Stream& stream, const Job& job) {
  if (1.0 * job.count() * job.typical.m * job.typical.n * job.type.components < atomics_worth_grouping) return false;
  if (job.layout.host != nullptr) return job.scattered;
  return state_of<GrowingMap<Shape, OrderSampler>>(stream.device())[job.largest].expects_scattered(stream, job);
}

int items_on(const Device& device) { return device.hardware().group_items(256); }

Source grouping_source(const Device& device, bool is_stable) {
  static constexpr std::array unstable{"group_by_c.cl"};
  Source source = is_stable ? Source::embedded("order_by_c.cl", unstable) : Source::embedded(unstable[0]);
  return source.define("ITEMS", items_on(device)).define("BINS", bins);
}

// Batches are right without it, so none waits for its compile.
class OptionalGrouper {
public:
  const Grouper* if_at_hand(Device& device) {
    const auto is_in_cache = [&] { return is_cached(device, grouping_source(device, false)); };
    if (grouper_.ready() || !settings().specialize.empty() || is_cached_.get(is_in_cache)) return get(device);
    if (!is_ordered_.test_and_set()) in_background([this, &device] { get(device); });
    return nullptr;
  }

private:
  const Grouper* get(Device& device) {
    const auto& grouper = grouper_.get([&] {
      std::optional<Grouper> built;
      if (const auto failure = kernel_failure_in([&] { built.emplace(device, false); }))
        say("scattered batches will be slower, because {}", failure->what());
      return built;
    });
    return grouper ? &*grouper : nullptr;
  }

  Once<std::optional<Grouper>> grouper_;
  Once<bool> is_cached_;
  std::atomic_flag is_ordered_;
};

}  // namespace

Grouper::Grouper(Device& device, bool is_stable)
    : items_(items_on(device)),
      source_(grouping_source(device, is_stable)),
      count_bins_(Kernel::get(device, source_, "count_bins")),
      place_records_(Kernel::get(device, source_, is_stable ? "place_records_in_order" : "place_records")),
      list_members_(is_stable ? &Kernel::get(device, source_, "list_members") : nullptr) {
  require_self_test(device, source_, [&](Stream& stream) { return groups_rightly(stream); });
}

// Twice, since each run must leave the counters at 0. The A of a record is its number. For a stable
// grouper, several C share a bin.
bool Grouper::groups_rightly(Stream& stream) const {
  constexpr int c_count = 29;
  std::vector<clstream_offsets> given(2 * items_ + c_count);
  const bool is_stable = list_members_ != nullptr;
  const auto c_offset = [&](int c) { return is_stable ? c * bins + c % 3 * (bins / 2) : c * 1000; };
  for (int i = 0; i < std::ssize(given); ++i) given[i] = {i, 2 * i, c_offset(i % c_count)};
  const std::vector unused{0.0};
  Job job = Job::of_copies(stream, {}, {1, 1, 1}, false, unused, unused, unused, given);
  const Array records = job.records;
  const Workspace::Claim claim(stream.workspace());
  for (int run = 0; run < 2; ++run) job.records = records, group(stream, job);
  auto found = to_host<clstream_offsets>(stream, job.records.region, given.size());
  int changes = 0;
  for (size_t i = 1; i < found.size(); ++i)
    changes += found[i].c != found[i - 1].c || (is_stable && found[i].a < found[i - 1].a) ? 1 : 0;
  std::ranges::sort(found, {}, &clstream_offsets::a);
  return changes == c_count - 1 && std::memcmp(found.data(), given.data(), job.layout.bytes()) == 0;
}

const Grouper* Grouper::if_worthwhile(Stream& stream, const Job& job) {
  if (!is_worth_grouping(stream, job)) return nullptr;
  return state_of<OptionalGrouper>(stream.device()).if_at_hand(stream.device());
}

const Grouper& Grouper::stable(Device& device) {
  return state_of<TriedOnce<Grouper>>(device).get([&] { return Grouper(device, true); });
}

// The records, up to three more ints for each, and the start of each bin.
size_t Grouper::scratch_bytes(const Job& job) {
  return job.layout.bytes() + sizeof(int) * (size_t{3} * job.count() + slots);
}

void Grouper::group(Stream& stream, Job& job) const {
  const Region scratch = stream.workspace().scratch(scratch_bytes(job));
  const GroupingArguments arguments{job.records.start, job.count(), job.layout.stride,
                                    job.layout.first_offset_field() + 2, job.bin_width()};
  const Grid grid(ceil_div(job.count(), items_), items_);
  count_bins_.launch(stream, grid, arguments, job.records.buffer(), stream.workspace().counters(), scratch.buffer());
  if (list_members_ != nullptr) list_members_->launch(stream, grid, arguments, job.records.buffer(), scratch.buffer());
  place_records_.launch(stream, grid, arguments, job.records.buffer(), scratch.buffer());
  job.records = Array(scratch);
  job.scattered = false;
}

}  // namespace clstream::core
