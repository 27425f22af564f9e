// Failures travel as exceptions, and become a status and a message at the C boundary.
#pragma once

#include <clstream/clstream.h>
#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace clstream {

class Failure : public std::runtime_error {
public:
  Failure(clstream_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] clstream_status status() const noexcept { return status_; }

private:
  clstream_status status_;
};

template <class... Values>
[[noreturn]] void fail(clstream_status status, fmt::format_string<Values...> message, Values&&... values) {
  throw Failure(status, fmt::format(message, std::forward<Values>(values)...));
}

template <class... Values>
void require(bool holds, fmt::format_string<Values...> message, Values&&... values) {
  if (!holds) fail(CLSTREAM_INVALID_ARGUMENT, message, std::forward<Values>(values)...);
}

clstream_status status_of(int opencl_error);

// The exception being handled, whatever its type.
Failure current_failure();

}  // namespace clstream
