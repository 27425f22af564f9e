#include "ops/batch/grouping.hpp"

#include <cstring>

#include "base/log.hpp"
#include "ops/batch/record_scan.hpp"
#include "programs/candidate.hpp"
#include "programs/program.hpp"
#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

constexpr int bins = 8191;  // prime, so that no pattern of offsets crowds into a few
constexpr int slots = 8192;
static_assert(slots < Scratch::counter_count, "the kernel needs one more counter as a ticket");

// Grouping takes two short launches, which is as long as about this many atomic adds.
constexpr double atomics_worth_grouping = 4.5e6;

// Matches Arguments in kernels/batch/group_by_c.cl.
struct GroupingArguments {
  int64_t first;
  int count, stride, c_field, bin_width;
};

// The order of records on the device cannot be seen in time for their own launch. But hosts keep to their habits, so
// now and then a few are fetched in the background, and they speak for the later batches of that shape.
class OrderSampler {
public:
  bool expects_scattered(Stream& stream, const Products& products) {
    const std::lock_guard lock(mutex_);
    if (arrival_.device != nullptr) {
      if (arrival_.reached()) judge_sample();
    } else if (launches_++ % launches_between_samples == 0 && products.count() >= sample_count && !stream.is_held()) {
      fetch_sample(stream, products);
    }
    return scattered_;
  }

private:
  static constexpr int sample_count = 64;
  static constexpr size_t sample_bytes = sample_count * sizeof(clstream_offsets);
  static constexpr unsigned launches_between_samples = 32;

  void fetch_sample(Stream& stream, const Products& products) {
    if (!sample_) sample_.emplace(stream.device(), sample_bytes);
    const size_t middle =
        products.records.region.offset + (products.count() - sample_count) / 2 * sizeof(clstream_offsets);
    stream.queue().enqueueReadBuffer(products.records.buffer(), CL_FALSE, middle, sample_bytes, sample_->data(),
                                     nullptr, &arrival_.event);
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

bool is_worth_grouping(Stream& stream, const Products& products) {
  if (1.0 * products.count() * products.typical.m * products.typical.n * products.type.components <
      atomics_worth_grouping)
    return false;
  if (products.layout.host != nullptr) return products.scattered;
  return state_of<GrowingMap<Shape, OrderSampler>>(stream.device())[products.largest].expects_scattered(stream,
                                                                                                        products);
}

int items_on(const Device& device) { return device.hardware().group_items(256); }

Source grouping_source(const Device& device, bool is_stable) {
  static constexpr std::array unstable{"group_by_c.cl"};
  Source source =
      is_stable ? Source::embedded("batch/order_by_c.cl", unstable) : Source::embedded("batch/group_by_c.cl");
  return source.define("ITEMS", items_on(device)).define("BINS", bins);
}

// Batches are right without it, so none waits for its compile.
Candidate<Grouper>& optional_grouper(Device& device) {
  return Candidate<Grouper>::of(device, std::monostate(), [&]() -> Candidate<Grouper>::Recipe {
    return {.build_and_test = [&device] { return Grouper(device, false); },
            .is_cached = [&device] { return is_cached(device, grouping_source(device, false)); },
            .warning = "scattered batches will be slower, because"};
  });
}

// The records, up to three more ints for each, and the start of each bin.
size_t regrouped_bytes(const Products& products) {
  return products.layout.bytes() + sizeof(int) * (size_t{3} * products.count() + slots);
}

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
  Products products = Products::of_copies(stream, {}, {1, 1, 1}, false, unused, unused, unused, given);
  const Array records = products.records;
  Scratch scratch(stream);
  for (int run = 0; run < 2; ++run) products.records = records, group(scratch, products);
  auto found = to_host<clstream_offsets>(stream, products.records.region, given.size());
  int changes = 0;
  for (size_t i = 1; i < found.size(); ++i)
    changes += found[i].c != found[i - 1].c || (is_stable && found[i].a < found[i - 1].a) ? 1 : 0;
  std::ranges::sort(found, {}, &clstream_offsets::a);
  return changes == c_count - 1 && std::memcmp(found.data(), given.data(), products.layout.bytes()) == 0;
}

const Grouper* Grouper::if_worthwhile(Stream& stream, const Products& products) {
  if (!is_worth_grouping(stream, products)) return nullptr;
  auto& grouper = optional_grouper(stream.device());
  if (!settings().specialize.empty() || grouper.is_at_hand()) return grouper.works() ? &grouper.kernels() : nullptr;
  grouper.note_missed(1);
  return nullptr;
}

void Grouper::build_optional(Device& device) { optional_grouper(device).works(); }

const Grouper& Grouper::stable(Device& device) {
  return state_of<TriedOnce<Grouper>>(device).get([&] { return Grouper(device, true); });
}

void Grouper::group(Scratch& scratch, Products& products) const {
  Stream& stream = scratch.stream();
  const Region regrouped = scratch.room(regrouped_bytes(products), regrouped_records);
  const GroupingArguments arguments{products.records.start, products.count(), products.layout.stride,
                                    products.layout.first_offset_field() + 2, products.bin_width()};
  const Grid grid(parts_in(products.count(), items_), items_);
  count_bins_.launch(stream, grid, arguments, products.records.buffer(), scratch.counters(), regrouped.buffer());
  if (list_members_ != nullptr)
    list_members_->launch(stream, grid, arguments, products.records.buffer(), regrouped.buffer());
  place_records_.launch(stream, grid, arguments, products.records.buffer(), regrouped.buffer());
  products.records = Array(regrouped);
  products.scattered = false;
}

}  // namespace clstream::core
