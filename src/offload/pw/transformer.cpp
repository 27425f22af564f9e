#include "offload/pw/transformer.hpp"

namespace clstream::core::pw {
namespace {

// A parcel costs some tens of microseconds, and nothing overlaps the first and the last one.
constexpr size_t parcels_wanted = 6;
constexpr size_t least_parcel_bytes = 1 << 20;
constexpr size_t most_parcel_bytes = 8 << 20;

std::atomic<bool> has_been_used = false;

}  // namespace

Route Transformer::route_of(const Rows& elements, size_t unit) const {
  if (!device.hardware().is_gpu() || check_host_range(elements.start, 0, "an array"))
    return {elements, elements.count, true};
  const size_t bytes = elements.bytes();
  // Each parcel's kernel would wait for a turn, and the other processes keep the bus busy anyway.
  const size_t wanted_bytes = is_shared ? bytes : bytes / parcels_wanted;
  const int64_t parcels = ceil_div(bytes, std::clamp(wanted_bytes, least_parcel_bytes, most_parcel_bytes));
  return {elements, ceil_div(elements.count / unit, parcels) * unit};
}

void with_transformer(const std::function<void(Transformer&)>& work) {
  Device& device = default_device();
  require_support(device, {});
  has_been_used = true;
  reclaiming_if_short([&] {
    with_pooled<Transformer>(device, [&](Transformer& transformer) {
      work(transformer);
      transformer.stream->sync();
    });
  });
}

// It must start no driver.
void drop_idle_transformers() {
  if (has_been_used) Pool<Transformer>::empty_all();
}

}  // namespace clstream::core::pw
