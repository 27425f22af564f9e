// Copies between the host's arrays and the device, in parcels. While the host copies one to or from pinned memory, the
// bus moves the next, and the device works on those that it has.
#pragma once

#include <functional>

#include "pool.hpp"

namespace clstream::pw {

// Elements of an array.
struct Parcel {
  size_t first, count;
};

// Queues the device's work on a parcel.
using ParcelWork = std::function<void(Parcel)>;

struct Route {
  size_t count, element_bytes;
  size_t parcel_count;  // elements in all parcels but the last
  bool is_staged;
};

class Staging {
public:
  Staging(clstream_device* device, StreamView stream) : device_(device), stream_(stream) {}

  // Its parcels are multiples of `unit` elements.
  template <class T>
  [[nodiscard]] Route route_for(std::span<T> host, size_t unit = 1) const {
    return route_for(host.data(), host.size(), sizeof(T), unit);
  }

  // The host's array may be in use until the stream is done, if it is pinned.
  void upload(const Route& route, void* to_device, const void* from_host, const ParcelWork& after = {});
  void download(const Route& route, void* to_host, const void* from_device, const ParcelWork& before = {});
  // Once the stream is done.
  void give_back_slots();

private:
  static constexpr size_t slot_count = 4;

  struct Slot {
    std::vector<Pinned<std::byte>> sizes;  // ever larger; the last is in use
    Event copied;

    [[nodiscard]] std::byte* memory() const { return sizes.back().data(); }
  };

  // Freeing pinned memory waits for all streams, the host's own too. So slots keep what they have outgrown, and outlive
  // their engine.
  struct Slots {
    explicit Slots(clstream_device* device) : device(device) {}

    clstream_device* device;
    std::array<Slot, slot_count> slots;
  };
  using IdleSlots = extras::Pool<Slots, SIZE_MAX>;

  [[nodiscard]] Route route_for(const void* host, size_t count, size_t element_bytes, size_t unit) const;
  // Once no copy uses it.
  Slot& free_slot(const Route& route, size_t parcel);

  clstream_device* device_;
  StreamView stream_;
  std::unique_ptr<Slots> borrowed_;
};

}  // namespace clstream::pw
