// Pitched copies. Both sides have the same width and count.
#pragma once

#include "base/rows.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

void upload(Stream& stream, const Rows& to_device, const Rows& from_host);
void download(Stream& stream, const Rows& to_host, const Rows& from_device);
void copy(Stream& stream, const Rows& to_device, const Rows& from_device);

}  // namespace clstream::core
