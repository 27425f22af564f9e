#include "preload/orders.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/text.hpp"

namespace clstream::core {
namespace {

constexpr const char* run_variable = "CLSTREAM_RUN";

}  // namespace

std::optional<Orders> Orders::received() {
  const char* const variable = std::getenv(run_variable);
  if (variable == nullptr) return std::nullopt;
  std::string_view rest = variable;
  const auto field = [&] {
    std::string text(rest.substr(0, rest.find(';')));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return text;
  };
  const auto number = [&] { return parse_number(field()).value_or(0); };
  return Orders{field(), number(), number() != 0, number() != 0, number(), field(), std::string(rest)};
}

// The path comes last, since it may hold any character.
void Orders::pass_on() const {
  setenv(run_variable,
         fmt::format("{};{};{:d};{:d};{};{};{}", parts, verify_every, is_estimate, is_launcher, command, job, report)
             .c_str(),
         1);
}

}  // namespace clstream::core
