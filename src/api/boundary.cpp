#include "api/boundary.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/log.hpp"
#include "runtime/opencl.hpp"

namespace clstream::core {
namespace {

// A fixed buffer, because hosts also call in while thread-local objects are being destroyed.
thread_local std::array<char, 16384> message;

}  // namespace

clstream_status record_failure(const char* call) noexcept {
  try {
    const Failure failure = current_failure();
    std::snprintf(message.data(), message.size(), "%s: %s", call, failure.what());
    return failure.status();
  } catch (...) {
    std::snprintf(message.data(), message.size(), "%s: out of host memory", call);
    return CLSTREAM_OUT_OF_MEMORY;
  }
}

void set_last_error(const char* text) noexcept {
  // The text may be the present message.
  const size_t length = std::min(std::strlen(text), message.size() - 1);
  std::memmove(message.data(), text, length);
  message[length] = 0;
}

const char* last_error() noexcept { return message.data(); }

void say_last_error(const char* preface) noexcept try {
  say("{}{}", preface, last_error());
} catch (const std::bad_alloc&) {
  std::fputs(last_error(), stderr);
}

}  // namespace clstream::core
