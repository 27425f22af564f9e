#include "runtime/self_test.hpp"

#include "runtime/cache.hpp"

namespace clstream {

std::optional<std::string> self_test(Device& device, const Source& source,
                                     const std::function<bool(Stream&)>& gives_right_result) {
  // Only a pass is remembered: a failure may have a passing cause, and would then slow every later run.
  const std::string key = cache_key(device.hardware(), {"passed", source.text, source.options});
  if (cache_load(key)) return std::nullopt;
  try {
    Stream stream(device, {}, "self-test");
    if (!gives_right_result(stream)) return "its self-test gave a wrong result";
  } catch (const Failure& failure) {
    if (failure.status() != CLSTREAM_BUILD_FAILED) throw;
    return failure.what();
  }
  cache_store(key, "");
  return std::nullopt;
}

}  // namespace clstream
