// All that PW keeps between calls.
#pragma once

#include "offload/pw/maps.hpp"
#include "offload/pw/plans.hpp"
#include "runtime/sharing.hpp"

namespace clstream::core::pw {

struct Transformer {
  explicit Transformer(Device& device) : device(device) {}

  // One of two. Its contents are undefined.
  Span<Complex> array(size_t which, size_t elements) { return buffers.at(which).room(elements, device); }

  // Its parcels are multiples of `unit` elements.
  template <class T>
  [[nodiscard]] Route route_of(T* host, size_t count, size_t unit = 1) const {
    return route_of({host, sizeof(T), sizeof(T), count}, unit);
  }
  [[nodiscard]] Route route_of(const Rows& elements, size_t unit) const;

  Device& device;
  const bool is_shared = count_sharers(device) > 1;
  OpenStream stream{device, "PW"};
  Kernels kernels{*stream};
  Staging staging{*stream, for_each_in_openmp};
  Maps maps{kernels};
  Plans plans{device};
  std::array<Buffer<Complex>, 2> buffers;
};

// Calls work(transformer) on the default device, and waits for what that has queued. If memory runs out, what the
// transformer has kept goes too, and it calls once more.
void with_transformer(const std::function<void(Transformer&)>& work);
void drop_idle_transformers();

}  // namespace clstream::core::pw
