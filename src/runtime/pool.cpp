#include "runtime/pool.hpp"

#include <set>

#include "runtime/stream_pool.hpp"

namespace clstream::core {
namespace {

constexpr size_t bytes_worth_sharing = 16 << 20;

struct Reclaimers : Locked<std::set<void (*)()>> {};

thread_local bool this_thread_reclaims = false;

// The order matters: once the memory is ours, no new work can come to use it.
std::unique_ptr<Scratch::Memory> take_from_idle_stream(const Device& device) {
  for (const auto& stream : all_streams(device)) {
    auto memory = stream->spare_scratch().take();
    if (memory && stream->is_known_to_be_idle()) return memory;
    stream->spare_scratch().give_back(std::move(memory));
  }
  return nullptr;
}

}  // namespace

bool is_reclaiming() { return this_thread_reclaims; }

void add_reclaimer(void (*release)()) { immortal<Reclaimers>().lock()->insert(release); }

void reclaim_spare_memory() {
  const auto snapshot = *immortal<Reclaimers>().lock();
  this_thread_reclaims = true;
  const AtEnd done([] { this_thread_reclaims = false; });
  // Twice, because what one lets go of may be held by queued work, for which another waits.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto release : snapshot) release();
  }
}

Scratch::~Scratch() {
  if (memory_) stream_.spare_scratch().give_back(std::move(memory_));
}

Scratch::Memory& Scratch::memory(size_t bytes) {
  if (!memory_) memory_ = stream_.spare_scratch().take();
  if (!memory_ && bytes >= bytes_worth_sharing) memory_ = take_from_idle_stream(stream_.device());
  if (!memory_) memory_ = std::make_unique<Memory>();
  return *memory_;
}

Region Scratch::room(size_t bytes, size_t number) {
  Region& room = memory(bytes).rooms.at(number);
  if (room.allocation && room.bytes() >= bytes) return room;
  room = {};
  room = Region::allocate(stream_.device(), with_headroom(bytes));
  return room;
}

const cl::Buffer& Scratch::counters() {
  Region& counters = memory(0).counters;
  if (!counters.allocation) {
    const Region fresh = Region::allocate(stream_.device(), counter_count * sizeof(cl_int));
    stream_.submit(labelled("clear counters", "fill", fresh.bytes()),
                   [=](const cl::CommandQueue& queue, cl::Event* event) {
                     queue.enqueueFillBuffer(fresh.buffer(), cl_int{0}, 0, fresh.bytes(), nullptr, event);
                   });
    counters = fresh;
  }
  return counters.buffer();
}

}  // namespace clstream::core
