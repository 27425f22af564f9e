#include "programs/self_test.hpp"

#include "programs/cache.hpp"

namespace clstream::core {
namespace {

struct Verdict : TriedOnce<bool> {};

// Only a pass is stored: a failure may have a passing cause, and would then slow every later run.
bool pass_or_throw(Device& device, const Source& source, const std::string& key, const SelfTest& test) {
  if (cache_load(key)) return true;
  Stream stream(device, {}, "self-test");
  const std::optional<bool> is_right = test(stream);
  if (is_right == true) cache_store(key, "");
  if (is_right != false) return true;
  fail(CLSTREAM_BUILD_FAILED, "{}{} does not work on {} with the driver {}: its self-test gave a wrong result",
       source.name, source.options, device.hardware().name, device.hardware().driver);
}

}  // namespace

void require_self_test(Device& device, const Source& source, const SelfTest& test) {
  const std::string key = cache_key(device.hardware(), {"passed", source.text, source.options});
  state_of<GrowingMap<std::string, Verdict>>(device)[key].get([&] { return pass_or_throw(device, source, key, test); });
}

}  // namespace clstream::core
