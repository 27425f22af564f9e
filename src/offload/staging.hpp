// Copies between a host's arrays and the device, in parcels. While the host copies one to or from the stream's pinned
// ring, the bus moves the next, and the device works on those that it has.
#pragma once

#include <cstring>

#include "offload/host_threads.hpp"
#include "ops/rows.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

// Whole rows of a route.
struct Parcel {
  size_t first, count;
};
using ParcelWork = std::function<void(Parcel)>;

// On the device the rows have no gaps.
struct Route {
  Rows host;
  size_t parcel_rows;      // in all parcels but the last
  bool is_direct = false;  // the driver takes the host's array as it is, in one parcel

  // Large arrays go in several, so that the host fills one while another is on the bus.
  static Route in_parcels(const Rows& host) {
    const size_t bytes = std::clamp<size_t>(host.bytes() / 2, 2 << 20, 32 << 20);
    return {host, std::clamp<size_t>(bytes / host.width, 1, host.count)};
  }
  [[nodiscard]] size_t parcels() const { return (host.count + parcel_rows - 1) / parcel_rows; }
  [[nodiscard]] Parcel parcel(size_t i) const {
    return {i * parcel_rows, std::min(parcel_rows, host.count - i * parcel_rows)};
  }
};

constexpr size_t piece_bytes = 32 << 10;  // of contiguous memory, that a thread takes at a time

class Staging {
public:
  // What becomes of a download.
  struct Arrival {
    ParcelWork before{};  // queues the device's work on a parcel
    std::function<void(std::byte* host, const std::byte* arrived, size_t bytes)> merge = std::memcpy;
    ParcelWork merged{};
  };

  Staging(Stream& stream, ForEach threads) : stream_(stream), threads_(std::move(threads)) {}

  // On a direct route, a pinned array is in use until the stream is done.
  void upload(const Route& route, void* to_device, const ParcelWork& after = {}) const;
  void download(const Route& route, const void* from_device, const Arrival& arrival) const;

private:
  void for_each_piece(const Route& route, Parcel parcel, const auto& work) const;

  Stream& stream_;
  ForEach threads_;
};

}  // namespace clstream::core
