// The stream and the device memory of one call. They are kept for the next, of any list, until memory runs short.
#pragma once

#include "kernels/grid/records.h"
#include "ops/buffer.hpp"

namespace clstream::core::grid {

struct Workspace {
  explicit Workspace(Device& device) : device(device), stream(device, "GRID") {}

  template <class T>
  Span<T> room(Buffer<T>& buffer, size_t size) {
    return buffer.room(size, device);
  }

  Device& device;
  OpenStream stream;
  Buffer<double> density, integrals, by_atom, grids, copies, terms;
  Buffer<double> words, words_by_atom;  // of reproducible sums
  Buffer<Product> products;
  std::optional<int> func_of_products;
  Buffer<int> drawn;
};

// Calls work(workspace), and waits for what that has queued.
void with_workspace(Device& device, const auto& work) {
  with_pooled<Workspace>(device, [&](Workspace& workspace) {
    work(workspace);
    workspace.stream->sync();
  });
}

}  // namespace clstream::core::grid
