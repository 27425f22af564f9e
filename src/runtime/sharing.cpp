// Each process holds a lock of the node's with the device's name in it, and the system lists those. Counting ranks
// would not do, since each may have been given a GPU of its own.
#include "runtime/sharing.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <random>

#include "base/files.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

std::string lock_name_for(const Device& device) {
  constexpr cl_device_info uuid = 0x106A;
  return fmt::format("sharer-of-{:02x}-", fmt::join(device.hardware().answer_to(uuid, std::array<cl_uchar, 16>{}), ""));
}

bool takes_turns(const Device& device) { return device.hardware().nvidia_sm > 0; }

// The driver fails on rectangles that reach beyond 2 GiB. This keeps well clear of that.
bool is_better_as_rectangle(size_t offset, size_t bytes) {
  constexpr size_t least_bytes_without_turn = 40 << 10;
  return bytes > 0 && bytes < least_bytes_without_turn && bytes % 2 == 0 && offset < size_t{1} << 30;
}

}  // namespace

void join_sharers(const Device& device) {
  struct Seat : Once<std::optional<Descriptor>> {};
  if (!takes_turns(device)) return;
  state_of<Seat>(device).get(
      [&] { return try_node_lock(lock_name_for(device) + std::to_string(std::random_device()())); });
}

int count_sharers(const Device& device) {
  if (!takes_turns(device)) return 1;
  join_sharers(device);
  const std::string name = lock_name_for(device);
  std::ifstream locks("/proc/net/unix");
  int count = 0;
  for (std::string line; std::getline(locks, line);) count += contains(line, name) ? 1 : 0;
  return std::max(count, 1);
}

void enqueue_upload(const Device& device, const cl::CommandQueue& queue, const Region& to, const void* from,
                    size_t bytes, bool waits, cl::Event* event) {
  if (!is_gpu_shared || !takes_turns(device) || !is_better_as_rectangle(to.offset, bytes)) {
    queue.enqueueWriteBuffer(to.buffer(), waits, to.offset, bytes, from, nullptr, event);
    return;
  }
  const size_t row = bytes / 2;
  queue.enqueueWriteBufferRect(to.buffer(), waits, to.origin(row), Triple{}, Triple{row, 2, 1}, row, 0, row, 0, from,
                               nullptr, event);
}

}  // namespace clstream::core
