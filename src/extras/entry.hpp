// What the entry points of the extras share: inside, failures are clstream::Error.
#pragma once

#include <clstream/extend.h>
#include <fmt/format.h>
#include <pthread.h>

#include <clstream/clstream.hpp>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace clstream::extras {

template <class... Values>
[[noreturn]] void fail(clstream_status status, fmt::format_string<Values...> message, Values&&... values) {
  throw Error(status, fmt::format(message, std::forward<Values>(values)...));
}

template <class... Values>
void require(bool holds, fmt::format_string<Values...> message, Values&&... values) {
  if (!holds) extras::fail(CLSTREAM_INVALID_ARGUMENT, message, std::forward<Values>(values)...);
}

// As opposed to a failure that may pass, such as a lack of memory.
inline bool is_fault_of_kernel(clstream_status status) {
  return status == CLSTREAM_BUILD_FAILED || status == CLSTREAM_UNSUPPORTED;
}

inline bool is_reproducible() { return detail::made_by<int>(clstream_reproducible_get) != 0; }

// Where a device pointer leads.
struct Location {
  clstream_device* device = nullptr;
  cl_mem buffer = nullptr;
  size_t offset_bytes = 0;
};

// Throws unless `bytes` of live device memory follow the pointer. `role` names the argument in the message.
inline Location locate(const void* pointer, size_t bytes, std::string_view role) {
  Location found;
  const clstream_status status =
      clstream_opencl_buffer(pointer, bytes, &found.device, &found.buffer, &found.offset_bytes);
  const std::string_view message = clstream_last_error();
  if (status != CLSTREAM_OK) extras::fail(status, "{}{}", role, message.substr(message.find(':')));
  return found;
}

// What `queue` puts on the stream is one entry of the summary and the timeline, under the name that `what` gives.
void reported(clstream_device* device, clstream_stream* stream, const auto& what, double flops, const auto& queue) {
  if (detail::made_by<int>(clstream_report_wanted) == 0) return queue();
  const std::string name = what();
  check(clstream_report_begin(device, stream));
  try {
    queue();
  } catch (...) {
    clstream_report_end(nullptr, nullptr, 0);
    throw;
  }
  clstream_report_end(name.c_str(), "device", flops);  // the work is queued, even if this fails
}

// A lock that another thread held at a fork would stay held in the child, where no driver works anyway.
class Mutex : public std::mutex {
public:
  Mutex() {
    [[maybe_unused]] static const int noting = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  }
  void lock() {
    if (is_forked) extras::fail(CLSTREAM_DEVICE_LOST, "OpenCL does not work in a forked process");
    std::mutex::lock();
  }

  static inline bool is_forked = false;
};

// A thread that is cancelled meanwhile ends at its next chance afterwards.
class CancellingDeferred {
public:
  CancellingDeferred() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~CancellingDeferred() { pthread_setcancelstate(before_, nullptr); }

private:
  int before_ = 0;
};

template <class Body>
clstream_status guarded(const char* call, Body&& body) noexcept {
  const auto report = [&](clstream_status status, const char* cause) {
    std::array<char, 16384> message{};
    std::snprintf(message.data(), message.size(), "%s: %s", call, cause);
    return clstream_report_error(status, message.data());
  };
  try {
    const CancellingDeferred deferred;
    std::forward<Body>(body)();
    return CLSTREAM_OK;
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(CLSTREAM_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(CLSTREAM_INTERNAL_ERROR, error.what());
  }
}

// For a host's calls that have no way to return an error.
template <class Body>
void or_abort(const char* call, Body&& body) noexcept {
  if (guarded(call, std::forward<Body>(body)) == CLSTREAM_OK) return;
  std::fprintf(stderr, "clstream: %s\n", clstream_last_error());
  std::abort();
}

}  // namespace clstream::extras
