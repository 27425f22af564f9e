// Functions of the host that run in the order of one stream.
#pragma once

#include <functional>

namespace clstream::core {

class Stream;

// The function runs on a thread of the stream's own, so that it holds up no other stream. Where the device has
// no threads, it runs at once.
void call_in_order(Stream& stream, std::function<void()> function);

// The stream that it waited for might be waiting for it.
void refuse_wait_in_host_function();

}  // namespace clstream::core
