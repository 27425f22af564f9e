// All that PW keeps between calls.
#pragma once

#include "pool.hpp"
#include "pw/maps.hpp"
#include "pw/plans.hpp"
#include "pw/staging.hpp"

namespace clstream::pw {

struct Engine {
  explicit Engine(clstream_device* device) : device(device) {}
  // After a failure, copies may still be using the caller's memory.
  ~Engine() { clstream_stream_sync(stream.get()); }

  // One of two. Its contents are undefined.
  Complex* array(size_t which, size_t elements) {
    extras::grow(buffers.at(which), elements, device);
    return buffers[which].data();
  }

  clstream_device* device;
  Stream stream{"PW", 0, device};
  Kernels kernels{device, stream};
  Staging staging{device, stream};
  Maps maps{device, kernels};
  Plans plans{device};
  std::array<Buffer<Complex>, 2> buffers;
};

// Calls work(engine) on the default device, and waits for what that has queued. If memory runs out, what the engine has
// kept goes too, and it calls once more.
void with_engine(const std::function<void(Engine&)>& work);
void drop_idle_engines();

}  // namespace clstream::pw
