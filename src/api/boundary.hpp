// Where exceptions become a status and a message.
#pragma once

#include <cstdlib>

#include "base/error.hpp"
#include "base/thread.hpp"

namespace clstream::core {

// Keeps the exception being handled as this thread's last error, under the name of the entry point.
clstream_status record_failure(const char* call) noexcept;
void set_last_error(const char* text) noexcept;
const char* last_error() noexcept;
void say_last_error(const char* preface = "") noexcept;

// Each of the three calls body(arguments...).
clstream_status guarded(const char* call, const auto& body, auto... arguments) noexcept try {
  const CancellingDeferred deferred;
  body(arguments...);
  return CLSTREAM_OK;
} catch (...) {
  return record_failure(call);
}

// Hosts never ask for the message, so their faces print it.
int reported(const char* call, const auto& body, auto... arguments) noexcept {
  const CancellingDeferred deferred;
  const clstream_status status = guarded(call, body, arguments...);
  if (status != CLSTREAM_OK) say_last_error();
  return status;
}

void or_abort(const char* call, const auto& body, auto... arguments) noexcept {
  if (reported(call, body, arguments...) != CLSTREAM_OK) std::abort();
}

template <class T>
T& result(T* place) {
  require(place != nullptr, "the pointer for the result is null");
  return *place;
}

// Refuses a null `place` before anything is created.
template <class T>
void produce(T* place, const auto& make) {
  T& target = result(place);
  target = static_cast<T>(make());
}

}  // namespace clstream::core
