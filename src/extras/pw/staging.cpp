#include "pw/staging.hpp"

#include <bit>
#include <cstring>

#include "pw/host_threads.hpp"

namespace clstream::pw {
namespace {

// A parcel costs some tens of microseconds, and nothing overlaps the first and the last one.
constexpr size_t parcels_wanted = 6;
constexpr size_t least_parcel_bytes = 1 << 20;
constexpr size_t most_parcel_bytes = 8 << 20;

size_t parcels_in(const Route& route) { return (route.count + route.parcel_count - 1) / route.parcel_count; }

Parcel parcel_of(const Route& route, size_t index) {
  const size_t first = index * route.parcel_count;
  return {first, std::min(route.parcel_count, route.count - first)};
}

template <class Byte>
std::span<Byte> bytes_of(const Route& route, size_t index, auto* array) {
  const Parcel parcel = parcel_of(route, index);
  return {static_cast<Byte*>(array) + parcel.first * route.element_bytes, parcel.count * route.element_bytes};
}

void copy_on_host(std::byte* to, const std::byte* from, size_t bytes) {
  for_each_piece(bytes, [=](size_t first, size_t count) { std::memcpy(to + first, from + first, count); });
}

}  // namespace

Route Staging::route_for(const void* host, size_t count, size_t element_bytes, size_t unit) const {
  if (device_info(device_).is_gpu == 0 || clstream_is_pinned_pointer(host) != 0)
    return {count, element_bytes, count, false};
  const size_t bytes = count * element_bytes;
  const size_t parcels = 1 + (bytes - 1) / std::clamp(bytes / parcels_wanted, least_parcel_bytes, most_parcel_bytes);
  return {count, element_bytes, (count / unit + parcels - 1) / parcels * unit, true};
}

Staging::Slot& Staging::free_slot(const Route& route, size_t parcel) {
  if (!borrowed_) borrowed_ = IdleSlots::take(device_, [](const Slots&) { return true; });
  Slot& slot = borrowed_->slots[parcel % slot_count];
  slot.copied.sync();
  const size_t bytes = route.parcel_count * route.element_bytes;
  if (slot.sizes.empty() || slot.sizes.back().size() < bytes) slot.sizes.emplace_back(std::bit_ceil(bytes), device_);
  return slot;
}

void Staging::give_back_slots() {
  if (borrowed_) IdleSlots::give_back(std::move(borrowed_));
}

void Staging::upload(const Route& route, void* to_device, const void* from_host, const ParcelWork& after) {
  for (size_t i = 0; i < parcels_in(route); ++i) {
    const auto from = bytes_of<const std::byte>(route, i, from_host);
    std::byte* const to = bytes_of<std::byte>(route, i, to_device).data();
    if (route.is_staged) {
      const Slot& slot = free_slot(route, i);
      copy_on_host(slot.memory(), from.data(), from.size());
      check(clstream_memory_upload(stream_.get(), to, slot.memory(), from.size()));
      slot.copied.record(stream_);
    } else {
      check(clstream_memory_upload(stream_.get(), to, from.data(), from.size()));
    }
    if (after) after(parcel_of(route, i));
  }
}

void Staging::download(const Route& route, void* to_host, const void* from_device, const ParcelWork& before) {
  const auto fetch = [&](size_t i, void* to) {
    if (before) before(parcel_of(route, i));
    const auto from = bytes_of<const std::byte>(route, i, from_device);
    check(clstream_memory_download(stream_.get(), to, from.data(), from.size()));
  };
  if (!route.is_staged) return fetch(0, to_host);
  for (size_t i = 0, fetched = 0; i < parcels_in(route); ++i) {
    for (; fetched < std::min(i + slot_count, parcels_in(route)); ++fetched) {
      const Slot& slot = free_slot(route, fetched);
      fetch(fetched, slot.memory());
      slot.copied.record(stream_);
    }
    const auto to = bytes_of<std::byte>(route, i, to_host);
    copy_on_host(to.data(), free_slot(route, i).memory(), to.size());
  }
}

}  // namespace clstream::pw
