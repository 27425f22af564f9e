#include "programs/self_test.hpp"

#include "programs/cache.hpp"

namespace clstream::core {

void require_self_test(Device& device, const Source& source, const SelfTest& test) {
  // Only a pass is remembered: a failure may have a passing cause, and would then slow every later run.
  const std::string key = cache_key(device.hardware(), {"passed", source.text, source.options});
  if (cache_load(key)) return;
  Stream stream(device, {}, "self-test");
  const std::optional<bool> is_right = test(stream);
  if (is_right == true) cache_store(key, "");
  if (is_right != false) return;
  fail(CLSTREAM_BUILD_FAILED, "{}{} does not work on {} with the driver {}: its self-test gave a wrong result",
       source.name, source.options, device.hardware().name, device.hardware().driver);
}

}  // namespace clstream::core
