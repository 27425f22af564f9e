// Copies of rows that lie a pitch apart.
#pragma once

#include "ops/rows.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

// Both sides have the same width and count.
void upload(Stream& stream, const Rows& to_device, const Rows& from_host);
void download(Stream& stream, const Rows& to_host, const Rows& from_device);
void copy(Stream& stream, const Rows& to_device, const Rows& from_device);

}  // namespace clstream::core
