// Failures travel as exceptions, and become a status and a message at the C boundary.
#pragma once

#include <clstream/clstream.h>
#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace clstream::core {

class Failure : public std::runtime_error {
public:
  Failure(clstream_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] clstream_status status() const noexcept { return status_; }
  [[nodiscard]] bool is_lasting() const noexcept {
    return status_ == CLSTREAM_BUILD_FAILED || status_ == CLSTREAM_UNSUPPORTED || status_ == CLSTREAM_INVALID_SETTING;
  }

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

// Why a kernel cannot serve, if `work` shows that it cannot. Any other failure passes through.
std::optional<Failure> kernel_failure_in(const auto& work) try {
  work();
  return std::nullopt;
} catch (const Failure& failure) {
  if (failure.status() != CLSTREAM_BUILD_FAILED) throw;
  return failure;
}

}  // namespace clstream::core
