#include "runtime/memory.hpp"

#include <map>

#include "runtime/stream_pool.hpp"

namespace clstream::core {
namespace {

static_assert(sizeof(void*) == 8, "device pointers live in the unmappable part of a 64-bit address space");

// No process can map these addresses, so they never collide with host memory, and cost no mapping.
constexpr uintptr_t first_address = uintptr_t{1} << 60;
constexpr uintptr_t last_address = uintptr_t{7} << 60;
// Allocations lie this far apart, so that a pointer that runs off one does not land in the next.
constexpr uintptr_t spacing = uintptr_t{1} << 32;

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

class AddressSpace {
public:
  uintptr_t add(std::shared_ptr<const Allocation> allocation) {
    const uintptr_t span = (allocation->bytes() / spacing + 2) * spacing;
    const std::lock_guard lock(mutex_);
    while (!is_vacant(next_, span)) next_ = next_ + span < last_address ? next_ + spacing : first_address;
    live_.emplace(next_, std::move(allocation));
    return std::exchange(next_, next_ + span);
  }

  // The allocation that starts at or shortly before the address, if there is one.
  Region nearest(uintptr_t address) {
    const std::shared_lock lock(mutex_);
    auto after = live_.upper_bound(address);
    if (after == live_.begin()) return {};
    const auto& [start, allocation] = *--after;
    return address - start < allocation->bytes() + spacing ? Region{allocation, address - start} : Region{};
  }

  bool remove(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    return live_.erase(address) > 0;
  }

private:
  // Addresses come round again only after about a billion allocations, and then skip those that are still live.
  [[nodiscard]] bool is_vacant(uintptr_t start, uintptr_t span) const {
    if (start + span > last_address) return false;
    auto after = live_.lower_bound(start + span);
    if (after == live_.begin()) return true;
    --after;
    return after->first + after->second->bytes() + spacing <= start;
  }

  SharedMutex mutex_;
  std::map<uintptr_t, std::shared_ptr<const Allocation>> live_;
  uintptr_t next_ = first_address;
};

struct Usage {
  std::atomic<size_t> bytes = 0;
  std::atomic<bool> was_freed_during_backlog = false;
};

size_t allocated_bytes(const Device& device) { return state_of<Usage>(device).bytes; }

[[noreturn]] void out_of_memory(const Device& device, size_t bytes, std::string_view cause) {
  const Hardware& hardware = device.hardware();
  fail(CLSTREAM_OUT_OF_MEMORY,
       "cannot allocate {} bytes on {}: {}. It has {} bytes, this process holds {}, and the driver's limit for one "
       "allocation is {}",
       bytes, hardware.name, cause, hardware.memory_bytes, allocated_bytes(device), hardware.max_allocation_bytes);
}

// Drivers hand out buffers that they cannot back, and fail at first use. Touching one makes them decide now.
cl::Buffer create_buffer(Device& device, size_t bytes) {
  if (const size_t available = available_bytes(device); bytes > available)
    out_of_memory(device, bytes, fmt::format("too little is free ({} bytes)", available));
  const cl::Context& context = device.context();
  try {
    cl::Buffer buffer(context, buffer_flags(device.hardware(), bytes + buffer_padding_bytes),
                      bytes + buffer_padding_bytes);
    const char zero = 0;
    device.service_queue().enqueueWriteBuffer(buffer, CL_TRUE, bytes, 1, &zero);
    return buffer;
  } catch (const cl::Error&) {
    out_of_memory(device, bytes, current_failure().what());
  }
}

// Work behind a host function keeps what was freed after it was queued. To wait for that is better than to fail.
Region allocate_behind_backlogs(Device& device, size_t bytes) try {
  return Region::allocate(device, bytes);
} catch (const Failure& failure) {
  if (failure.status() != CLSTREAM_OUT_OF_MEMORY || bytes > device.hardware().memory_bytes ||
      Backlog::is_any_on_this_thread() || !state_of<Usage>(device).was_freed_during_backlog.exchange(false))
    throw;
  sync_all_streams(device);
  return Region::allocate(device, bytes);
}

}  // namespace

Allocation::Allocation(Device& device, size_t bytes) : device_(device), bytes_(bytes) {
  device.require_alive();
  buffer_ = reclaiming_if_short([&] { return create_buffer(device, bytes); });
  note_memory_in_use(state_of<Usage>(device).bytes += bytes);
}

Allocation::~Allocation() { state_of<Usage>(device_).bytes -= bytes_; }

cl_mem_flags buffer_flags(const Hardware& hardware, size_t bytes) {
  constexpr cl_mem_flags allow_unrestricted_size_intel = 1 << 23;
  const bool beyond_cap = hardware.is_large_intel_gpu() && bytes > hardware.max_allocation_bytes;
  return CL_MEM_READ_WRITE | (beyond_cap ? allow_unrestricted_size_intel : 0);
}

// When other processes have filled its card, AMD's driver silently takes host memory, which is many times slower.
size_t available_bytes(const Device& device) {
  const Hardware& hardware = device.hardware();
  const size_t not_ours = hardware.memory_bytes - std::min(hardware.memory_bytes, allocated_bytes(device));
  if (!hardware.amd) return not_ours;
  constexpr cl_device_info global_free_memory_amd = 0x4039;
  const auto kibibytes = hardware.answer_to(global_free_memory_amd, std::array<size_t, 2>{not_ours / 1024});
  return std::min(not_ours, kibibytes[0] * 1024);
}

void* allocate_memory(Device& device, size_t bytes) {
  const uintptr_t address = immortal<AddressSpace>().add(allocate_behind_backlogs(device, bytes).allocation);
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): it is only ever a number
}

void free_memory(void* pointer) {
  if (pointer == nullptr || is_forked()) return;
  // `region` holds the last reference, so the driver is called outside the address space's lock.
  const Region region = locate(pointer, 0, "the pointer");
  require(region.offset == 0, "the pointer {} is {} bytes inside its allocation: free the start", pointer,
          region.offset);
  require(immortal<AddressSpace>().remove(address_of(pointer)), "the pointer {} was already freed", pointer);
  if (Backlog::is_any_pending()) state_of<Usage>(region.allocation->device()).was_freed_during_backlog = true;
}

bool is_device_address(const void* pointer) {
  return address_of(pointer) >= first_address && address_of(pointer) < last_address;
}

Region locate(const void* pointer, size_t bytes, std::string_view role) {
  require(pointer != nullptr, "{} is null", role);
  require(is_device_address(pointer), "{} {} is not a device pointer: it may be host memory", role, pointer);
  Region region = immortal<AddressSpace>().nearest(address_of(pointer));
  require(region.allocation != nullptr, "{} {} is in no live allocation: it was freed, or never allocated", role,
          pointer);
  const size_t size = region.allocation->bytes();
  require(region.offset <= size && bytes <= size - region.offset,
          "{} {} is out of range: {} bytes at offset {} of an allocation of {} bytes", role, pointer, bytes,
          region.offset, size);
  return region;
}

Region locate(const Device& device, const void* pointer, size_t bytes, std::string_view role) {
  Region region = locate(pointer, bytes, role);
  const Device& owner = region.allocation->device();
  require(&owner == &device, "{} {} is on device {}, but the stream is on device {}", role, pointer, owner.index(),
          device.index());
  return region;
}

Array::Array(const Device& device, const void* pointer, size_t word_bytes, size_t bytes, std::string_view role)
    : Array(locate(device, pointer, bytes, role), word_bytes) {
  require(region.offset % word_bytes == 0, "{} {} is not aligned to {} bytes", role, pointer, word_bytes);
}

}  // namespace clstream::core
