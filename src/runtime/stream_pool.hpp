// The hosts' streams. They are recycled with their spare memory, because CP2K creates and destroys one per thread and
// multiplication.
#pragma once

#include "runtime/stream.hpp"

namespace clstream::core {

// It has no work, whatever became of earlier ones.
std::shared_ptr<Stream> open_stream(Device& device, std::string name, StreamKind kind);
void close_stream(const std::shared_ptr<Stream>& stream);
const std::shared_ptr<Stream>& default_stream(Device& device);

// A stream of the library's own, for as long as this lives. Its end waits for its work.
class OpenStream : Immovable {
public:
  OpenStream(Device& device, std::string name) : stream_(open_stream(device, std::move(name), {})) {}
  ~OpenStream();
  Stream& operator*() const { return *stream_; }
  Stream* operator->() const { return stream_.get(); }

private:
  std::shared_ptr<Stream> stream_;
};

// Closed streams included.
std::vector<std::shared_ptr<Stream>> all_streams(const Device& device);
void sync_all_streams(Device& device);

}  // namespace clstream::core
