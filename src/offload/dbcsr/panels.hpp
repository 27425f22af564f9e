// A tick's panels on the device. The threads of a rank share them, so that each goes up once.
#pragma once

#include <future>

#include "offload/dbcsr/stack.hpp"
#include "offload/staging.hpp"
#include "ops/buffer.hpp"

namespace clstream::core::dbcsr {

// Each of DBCSR's threads copies for itself.
Staging staging_on(Stream& stream);
Route route_of(const HostArray& array, ElementType type);

class Panels {
public:
  // For another tick. Its memory is overwritten once the earlier one's products have ended.
  void reopen(const Operands& operands);
  // Whether a thread in that tick may use them. Once a user has ended its tick, DBCSR may have gone on to the next.
  [[nodiscard]] bool are_open_for(const Operands& operands) const;
  // Each user does so, with the end of its products.
  void close(const Marker& end_of_products);

  // Uploads what no other thread has taken on. These two need no lock.
  void upload(Stream& copies, ElementType type);
  // Has the stream wait for both, and gives their addresses. Throws if an upload has failed.
  std::array<const std::byte*, 2> await(Stream& products) const;

private:
  struct Panel {
    HostArray host;
    Buffer<std::byte> memory;
    std::atomic<bool> is_taken;
    std::promise<Marker> upload;
    std::shared_future<Marker> uploaded;
  };

  std::array<Panel, 2> panels_;
  std::vector<Marker> earlier_uses_, uses_;
  bool is_open_ = false;
};

}  // namespace clstream::core::dbcsr
