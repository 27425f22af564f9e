#include "offload/dbcsr/turns.hpp"

#include <cstring>
#include <set>

#include "base/settings.hpp"
#include "runtime/driver_guards.hpp"
#include "runtime/sharing.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core::dbcsr {
namespace {

// By the starts of their allocations.
struct UntransposedPanels : Locked<std::set<const void*>, SharedMutex> {};

std::atomic<uint64_t> ticks = 0;

bool is_for_panels(const Stream& stream) { return stream.name().starts_with("MemCpy ("); }

bool is_dbcsrs(const Stream& stream) { return is_for_panels(stream) || stream.name().starts_with("Calc stream"); }
bool is_dbms(const Stream& stream) { return stream.name() == dbm_stream_name; }

int sharers_of(const Device& device) {
  struct Sharers : Once<int> {};
  return state_of<Sharers>(device).get([&] { return is_reproducible() ? 1 : count_sharers(device); });
}

int sharers_on(const Stream& stream) { return is_dbcsrs(stream) ? sharers_of(stream.device()) : 1; }

const void* start_of(const void* panel) { return static_cast<const std::byte*>(panel) - locate(panel, 0, "B").offset; }

}  // namespace

void meet(const Stream& stream) {
  if ((is_dbcsrs(stream) || is_dbms(stream)) && sharers_of(stream.device()) > 1) is_gpu_shared = true;
}

bool spares_transposes(const Stream& stream, const void* panel) {
  if (sharers_on(stream) == 1) return false;
  immortal<UntransposedPanels>().lock()->insert(start_of(panel));
  return true;
}

bool is_untransposed(const void* panel) {
  const auto panels = immortal<UntransposedPanels>().lock_shared();
  return !panels->empty() && panels->contains(start_of(panel));
}

void forget_panel(const void* allocation) { immortal<UntransposedPanels>().lock()->erase(allocation); }

bool zeroes_without_turn(Stream& stream, void* to_device, size_t bytes) {
  constexpr size_t most_bytes = 4 << 20;  // the bus moves these within a turn
  struct Zeros : Once<std::unique_ptr<PinnedBuffer>> {};
  if (bytes > most_bytes || sharers_on(stream) == 1) return false;
  const auto& zeros = state_of<Zeros>(stream.device()).get([&] {
    auto buffer = std::make_unique<PinnedBuffer>(stream.device(), most_bytes);
    std::memset(buffer->data(), 0, most_bytes);
    return buffer;
  });
  upload_later(stream, to_device, zeros->data(), bytes);
  return true;
}

// The host is about to wait for the same work anyway: DBCSR for its uploads, and DBM for a batch behind them.
bool waits_without_turn(const Stream& stream, const Marker& marker) {
  if (!(is_for_panels(stream) || is_dbms(stream)) || sharers_of(stream.device()) == 1 || marker.is_held()) return false;
  marker.wait();
  return true;
}

bool is_sooner_done_on_host(const Stream& stream, const Batch& stack) {
  constexpr double flops_of_a_core = 1e10;
  constexpr double seconds_of_a_call = 2e-8;
  thread_local uint64_t tick = 0;
  thread_local double seconds_in_tick = 0;
  const int sharers = sharers_on(stream);
  if (sharers == 1) return false;
  if (std::exchange(tick, ticks) != ticks) seconds_in_tick = 0;
  seconds_in_tick += stack.records.count * (seconds_of_a_call + stack.type.flops(stack.shape) / flops_of_a_core);
  return seconds_in_tick < sharers * seconds_of_a_turn;
}

void begin_tick() { ++ticks; }

}  // namespace clstream::core::dbcsr
