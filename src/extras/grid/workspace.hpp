// The stream and the device memory of one call. They are kept for the next, of any list, until memory runs short.
#pragma once

#include "grid/kernels/records.h"
#include "pool.hpp"

namespace clstream::grid {

struct Workspace {
  explicit Workspace(clstream_device* device) : device(device), stream("GRID", 0, device) {}
  // After a failure, copies may still be on their way to the caller's memory.
  ~Workspace() { clstream_stream_sync(stream.get()); }

  // Its contents are undefined.
  template <class T>
  Span<T> room(Buffer<T>& buffer, size_t size) {
    extras::grow(buffer, size, device);
    return buffer.subspan(0, size);
  }

  clstream_device* device;
  Stream stream;
  Buffer<double> density, integrals, by_atom, grids, copies, terms;
  Buffer<double> words, words_by_atom;  // of reproducible sums
  Buffer<Product> products;
  Buffer<int> drawn;
};

// Calls work(workspace), and waits for what that has queued.
template <class Work>
void with_workspace(clstream_device* device, const Work& work) {
  auto workspace = extras::Pool<Workspace>::take(device, [](const Workspace&) { return true; });
  work(*workspace);
  workspace->stream.sync();
  extras::Pool<Workspace>::give_back(std::move(workspace));
}

}  // namespace clstream::grid
