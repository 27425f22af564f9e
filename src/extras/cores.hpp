// Work on the rank's other cores. MPI launchers often leave it only one.
#pragma once

#include <clstream/clstream.hpp>
#include <future>

#include "base/thread.hpp"

namespace clstream::extras {

// For builds. Oclgrind crashes if two threads call it at once.
inline std::launch side_by_side_if_possible(clstream_device* device) {
  const bool takes_threads = std::string_view(device_info(device).platform) != "Oclgrind";
  return takes_threads && core::count_of(core::cores_of_rank()) > 1 ? std::launch::async : std::launch::deferred;
}

// As std::async, whose thread would share the caller's core and take the host's signals. If no thread can start, the
// work is deferred.
template <class Work, class... Arguments>
auto start(std::launch policy, Work work, Arguments... arguments) {
  auto deferred = std::async(std::launch::deferred, std::move(work), std::move(arguments)...);
  if (policy == std::launch::deferred) return deferred;
  const auto outcome = std::make_shared<decltype(deferred)>(std::move(deferred));
  try {
    auto thread = std::make_unique<core::Thread>([outcome] { outcome->wait(); });
    return std::async(std::launch::deferred, [outcome, thread = std::move(thread)]() mutable {
      thread.reset();
      return outcome->get();
    });
  } catch (const std::system_error&) {
    return std::move(*outcome);
  }
}

}  // namespace clstream::extras
