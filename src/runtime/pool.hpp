// Objects that are costly to make, kept between calls.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/reclaim.hpp"

namespace clstream::core {

template <class T>
class Pool {
public:
  // The device's own, which is emptied when memory runs short.
  static Pool& of(const Device& device) {
    [[maybe_unused]] static const bool is_reclaimed = (add_reclaimer(empty_all), true);
    return state_of<Pool>(device);
  }

  // The latest that was given back, or null.
  std::unique_ptr<T> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    auto taken = std::move(idle_.back());
    idle_.pop_back();
    return taken;
  }

  void give_back(std::unique_ptr<T> object) noexcept try {
    const std::lock_guard lock(mutex_);
    if (object && idle_.size() < most_idle) idle_.push_back(std::move(object));
  } catch (const std::exception&) {
    return;  // it was only to be kept for speed
  }

  void empty() {
    while (take()) continue;
  }

  static void empty_all() {
    for (const Device& device : visible_devices()) state_of<Pool>(device).empty();
  }

private:
  static constexpr size_t most_idle = 4;

  Mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

// Calls work(T&) with one of the device's Ts. One whose work has failed is not used again.
template <class T>
void with_pooled(Device& device, const auto& work) {
  auto object = Pool<T>::of(device).take();
  if (!object) object = std::make_unique<T>(device);
  work(*object);
  Pool<T>::of(device).give_back(std::move(object));
}

}  // namespace clstream::core
