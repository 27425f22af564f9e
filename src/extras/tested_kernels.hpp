// How the extras come by their kernels: built from embedded files, and tried against the host, once for each device.
#pragma once

#include <map>
#include <optional>

#include "entry.hpp"

namespace clstream::extras {

// Drivers print their count of warnings among the program's own output. The offline build in the tests looks for them.
inline Program program_of(std::initializer_list<std::string_view> files, const BuildOptions& options) {
  std::string source = "#pragma clang diagnostic ignored \"-Weverything\"\n";
  for (const std::string_view file : files) source += file;
  return Program::from_source(source, options);
}

// The Kernels for each device and key, or why there are none. They are never destroyed, since threads may outlive main.
template <class Key, class Kernels>
class TestedKernels {
public:
  // That a kernel does not build or is wrong is remembered. Other failures are not.
  static const Kernels& get(clstream_device* device, const Key& key, const auto& build_and_test) {
    Verdict& verdict = verdict_on(device, key);
    const std::lock_guard lock(verdict.mutex);
    if (verdict.failure) throw Error(*verdict.failure);
    try {
      return verdict.kernels ? *verdict.kernels : verdict.kernels.emplace(build_and_test());
    } catch (const Error& error) {
      if (is_fault_of_kernel(error.status())) verdict.failure = error;
      throw;
    }
  }

  // Whether `get` would return or throw at once.
  static bool is_decided(clstream_device* device, const Key& key) {
    Verdict& verdict = verdict_on(device, key);
    const std::unique_lock lock(verdict.mutex, std::try_to_lock);
    return lock && (verdict.kernels || verdict.failure);
  }

private:
  struct Verdict {
    Mutex mutex;
    std::optional<Kernels> kernels;
    std::optional<Error> failure;
  };

  static Verdict& verdict_on(clstream_device* device, const Key& key) {
    static auto* const verdicts = new std::map<std::pair<clstream_device*, Key>, Verdict>;
    static Mutex mutex;
    const std::lock_guard lock(mutex);
    return (*verdicts)[{device, key}];
  }
};

}  // namespace clstream::extras
