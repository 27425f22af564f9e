// The hosts' streams. They are recycled with their workspaces, because CP2K creates and destroys one per thread and
// multiplication.
#pragma once

#include <vector>

#include "runtime/stream.hpp"

namespace clstream::core {

// It has no work, whatever became of earlier ones.
std::shared_ptr<Stream> open_stream(Device& device, std::string name, StreamKind kind);
void close_stream(const std::shared_ptr<Stream>& stream);
const std::shared_ptr<Stream>& default_stream(Device& device);

// Closed streams included.
std::vector<std::shared_ptr<Stream>> all_streams(const Device& device);
void sync_all_streams(Device& device);

}  // namespace clstream::core
