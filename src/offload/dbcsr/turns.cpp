#include "offload/dbcsr/turns.hpp"

#include <cstring>
#include <set>

#include "base/settings.hpp"
#include "runtime/sharing.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core::dbcsr {
namespace {

constexpr size_t least_bytes_without_turn = 40 << 10;

// By the starts of their allocations.
struct UntransposedPanels : Locked<std::set<const void*>, SharedMutex> {};

std::atomic<uint64_t> ticks = 0;
std::atomic<bool> is_any_gpu_shared = false;

bool is_for_panels(const Stream& stream) { return stream.name().starts_with("MemCpy ("); }

int sharers_on(const Stream& stream) {
  struct Sharers : Once<int> {};
  if (!is_for_panels(stream) && !stream.name().starts_with("Calc stream")) return 1;
  return state_of<Sharers>(stream.device()).get([&] { return is_reproducible() ? 1 : count_sharers(stream.device()); });
}

const void* start_of(const void* panel) { return static_cast<const std::byte*>(panel) - locate(panel, 0, "B").offset; }

}  // namespace

void meet(const Stream& stream) {
  if (sharers_on(stream) > 1) is_any_gpu_shared = true;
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
  if (!uploads_without_turn(stream, to_device, zeros->data(), bytes))
    upload_later(stream, to_device, zeros->data(), bytes);
  return true;
}

// What lies behind the place comes down, and goes up again with the new bytes.
bool uploads_without_turn(Stream& stream, void* to_device, const void* from_host, size_t bytes) {
  if (bytes >= least_bytes_without_turn || sharers_on(stream) == 1 || stream.is_held()) return false;
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  if (to.bytes() < least_bytes_without_turn) return false;
  check_host_range(from_host, bytes, "the source");
  PinnedRing::Slot slot(stream.ring(), least_bytes_without_turn);
  std::memcpy(slot.data(), from_host, bytes);
  slot.download(to.advanced(bytes), least_bytes_without_turn - bytes, bytes);
  slot.upload(to, least_bytes_without_turn);
  return true;
}

// Such a stream waits only for uploads, and DBCSR is about to wait for those anyway.
bool waits_without_turn(const Stream& stream, const Marker& marker) {
  if (!is_for_panels(stream) || sharers_on(stream) == 1 || marker.is_held()) return false;
  marker.wait();
  return true;
}

size_t size_for(size_t bytes) {
  return is_any_gpu_shared && bytes > 0 ? std::max(bytes, least_bytes_without_turn) : bytes;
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
