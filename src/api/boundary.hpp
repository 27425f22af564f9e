// Where exceptions become a status and a message.
#pragma once

#include <utility>

#include "runtime/error.hpp"

namespace clstream {

// Keeps the exception being handled as this thread's last error, under the name of the entry point.
clstream_status record_failure(const char* call) noexcept;
void set_last_error(const char* text) noexcept;
const char* last_error() noexcept;

template <class Body>
clstream_status guarded(const char* call, Body&& body) noexcept {
  try {
    std::forward<Body>(body)();
    return CLSTREAM_OK;
  } catch (...) {
    return record_failure(call);
  }
}

// Hosts never ask for the message, so their faces print it.
void print_last_error() noexcept;
[[noreturn]] void abort_with_last_error() noexcept;

template <class Body>
int reported(const char* call, Body&& body) noexcept {
  const clstream_status status = guarded(call, std::forward<Body>(body));
  if (status != CLSTREAM_OK) print_last_error();
  return status;
}

template <class Body>
void or_abort(const char* call, Body&& body) noexcept {
  if (guarded(call, std::forward<Body>(body)) != CLSTREAM_OK) abort_with_last_error();
}

template <class T>
T& result(T* place) {
  require(place != nullptr, "the pointer for the result is null");
  return *place;
}

// Refuses a null `place` before anything is created.
template <class T, class Make>
void produce(T* place, Make&& make) {
  T& target = result(place);
  target = static_cast<T>(std::forward<Make>(make)());
}

}  // namespace clstream
