// A library's handles are numbers that are never used twice, so that a stale one, or one of another kind, is an error.
#pragma once

#include <map>
#include <memory>

#include "entry.hpp"

namespace clstream::extras {

enum class HandleKind : uintptr_t { fft_plan = 1, grid_list, cp2k_grid_list };

template <class Object, HandleKind kind>
class Handles {
public:
  static void* add(std::shared_ptr<const Object> object) {
    const std::lock_guard lock(live().mutex);
    void* const handle = reinterpret_cast<void*>(++live().latest);  // NOLINT(performance-no-int-to-ptr): only a number
    live().objects.emplace(handle, std::move(object));
    return handle;
  }

  // The result keeps the object alive, should another thread destroy it.
  static std::shared_ptr<const Object> find(const void* handle, std::string_view name) {
    const std::lock_guard lock(live().mutex);
    const auto found = live().objects.find(handle);
    require(found != live().objects.end(), "the {} is {}", name,
            handle == nullptr ? "null" : "destroyed, was never made, or is a handle of another kind");
    return found->second;
  }

  static void remove(const void* handle, std::string_view name) {
    if (handle == nullptr || Mutex::is_forked) return;
    const auto last = find(handle, name);  // to die outside the lock
    const std::lock_guard lock(live().mutex);
    live().objects.erase(handle);
  }

private:
  struct Live {
    Mutex mutex;
    std::map<const void*, std::shared_ptr<const Object>> objects;
    uintptr_t latest = static_cast<uintptr_t>(kind) << 48;
  };

  // Never destroyed, since a static destructor must not call the driver.
  static Live& live() {
    static auto* const instance = new Live;
    return *instance;
  }
};

}  // namespace clstream::extras
