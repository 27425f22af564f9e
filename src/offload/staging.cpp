#include "offload/staging.hpp"

#include <deque>

#include "base/arithmetic.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

// Calls work(place in the host's array, offset in the parcel, bytes).
void Staging::for_each_piece(const Route& route, Parcel parcel, const auto& work) const {
  const Rows& rows = route.host;
  auto* const start = static_cast<std::byte*>(const_cast<void*>(rows.start)) + parcel.first * rows.pitch;
  if (!rows.are_contiguous())
    return threads_(parcel.count, [&](size_t i) { work(start + i * rows.pitch, i * rows.width, rows.width); });
  const size_t bytes = parcel.count * rows.width;
  threads_(ceil_div(bytes, piece_bytes), [&](size_t i) {
    work(start + i * piece_bytes, i * piece_bytes, std::min(piece_bytes, bytes - i * piece_bytes));
  });
}

void Staging::upload(const Route& route, void* to_device, const ParcelWork& after) const {
  const size_t width = route.host.width;
  const Region to = locate(stream_.device(), to_device, route.host.bytes(), "the destination");
  for (size_t i = 0; i < route.parcels(); ++i) {
    const Parcel parcel = route.parcel(i);
    if (route.is_direct) {
      core::upload(stream_, to_device, route.host.start, route.host.bytes());
    } else {
      PinnedRing::Slot slot(stream_.ring(), route.parcel_rows * width);
      for_each_piece(route, parcel, [&](const std::byte* host, size_t at, size_t bytes) {
        std::memcpy(slot.data() + at, host, bytes);
      });
      slot.upload(to.advanced(parcel.first * width), parcel.count * width);
      stream_.flush();
    }
    if (after) after(parcel);
  }
}

void Staging::download(const Route& route, const void* from_device, const Arrival& arrival) const {
  const size_t width = route.host.width;
  const Region from = locate(stream_.device(), from_device, route.host.bytes(), "the source");
  if (route.is_direct) {
    if (arrival.before) arrival.before(route.parcel(0));
    return core::download(stream_, const_cast<void*>(route.host.start), from, route.host.bytes());
  }
  std::deque<PinnedRing::Slot> coming;
  for (size_t i = 0; i < route.parcels(); ++i, coming.pop_front()) {
    while (coming.size() < std::min(PinnedRing::slot_count, route.parcels() - i)) {
      const Parcel next = route.parcel(i + coming.size());
      PinnedRing::Slot& slot = coming.emplace_back(stream_.ring(), route.parcel_rows * width);
      if (arrival.before) arrival.before(next);
      slot.download(from.advanced(next.first * width), next.count * width);
      stream_.flush();
    }
    coming.front().await_copy();
    for_each_piece(route, route.parcel(i),
                   [&, arrived = coming.front().data()](std::byte* host, size_t at, size_t bytes) {
                     arrival.merge(host, arrived + at, bytes);
                   });
    if (arrival.merged) arrival.merged(route.parcel(i));
  }
}

}  // namespace clstream::core
