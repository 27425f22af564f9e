#include "programs/self_test.hpp"

#include "programs/cache.hpp"

namespace clstream::core {

std::optional<std::string> self_test(Device& device, const Source& source,
                                     const std::function<bool(Stream&)>& gives_right_result) {
  // Only a pass is remembered: a failure may have a passing cause, and would then slow every later run.
  const std::string key = cache_key(device.hardware(), {"passed", source.text, source.options});
  if (cache_load(key)) return std::nullopt;
  Stream stream(device, {}, "self-test");
  bool is_right = false;
  if (const auto failure = kernel_failure_in([&] { is_right = gives_right_result(stream); })) return failure->what();
  if (!is_right) return "its self-test gave a wrong result";
  cache_store(key, "");
  return std::nullopt;
}

}  // namespace clstream::core
