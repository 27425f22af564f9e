#include "offload/readiness.hpp"

#include "base/thread.hpp"
#include "programs/cache.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

struct Undertakings : Locked<std::map<std::string, std::shared_future<void>>> {};

std::atomic<void (*)(Device&)> work_after_start = nullptr;

std::string key_for_kernels_of(const Device& device, const Part& part) {
  return cache_key(device.hardware(), {"kernels of the part", part.name});
}

// The thread holds off an exit until it is done.
std::shared_future<void> undertake(const std::function<void()>& work) {
  const auto task = std::make_shared<std::packaged_task<void()>>([work] {
    const CompilerUse until_its_end;
    work();
  });
  std::shared_future<void> outcome = task->get_future();
  start_thread([task] { (*task)(); });
  return outcome;
}

bool is_done_in_background(const std::string& name, const std::function<void()>& work, double patience) {
  note_later_forks();
  auto undertakings = immortal<Undertakings>().lock();
  std::shared_future<void>& known = (*undertakings)[name];
  const bool is_new = !known.valid();
  if (is_new) known = undertake(work);
  const std::shared_future<void> outcome = known;
  undertakings.unlock();
  if (outcome.wait_for(std::chrono::duration<double>(is_new ? patience : 0)) != std::future_status::ready) return false;
  outcome.get();
  return true;
}

}  // namespace

Device& awaited_device(int ranks) {
  if (ranks > 1) is_gpu_shared = true;
  return default_device();
}

Device* started_device(int ranks, double patience) {
  if (has_program_own_driver) return &awaited_device(ranks);
  const auto start = [ranks] {
    Device& device = awaited_device(ranks);
    if (!device.hardware().is_gpu()) return;
    device.context();
    const auto work = work_after_start.load();
    if (work != nullptr && !device.hardware().serves_one_thread()) undertake([work, &device] { work(device); });
  };
  return is_done_in_background("the driver", start, patience) ? &default_device() : nullptr;
}

void after_start(void (*work)(Device&)) { work_after_start = work; }

bool are_kernels_cached(const Device& device, const Part& part) {
  return cache_load(key_for_kernels_of(device, part)).has_value();
}

void note_kernels_cached(const Device& device, const Part& part) { cache_store(key_for_kernels_of(device, part), ""); }

void await_preparation(Device& device, const Preparation& preparation) {
  state_of<GrowingMap<std::string, Once<bool>>>(device)[preparation.name].get(
      [&] { return preparation.build(), true; });
}

bool is_prepared(Device& device, const Preparation& preparation, double patience) {
  if (device.hardware().serves_one_thread()) return await_preparation(device, preparation), true;
  return is_done_in_background(fmt::format("{} {}", device.index(), preparation.name), preparation.build, patience);
}

}  // namespace clstream::core
