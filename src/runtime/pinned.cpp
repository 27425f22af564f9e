#include "runtime/pinned.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <map>

#include "runtime/stream_pool.hpp"

namespace clstream::core {
namespace {

using Registry = std::map<const void*, std::unique_ptr<PinnedBuffer>>;

auto& pinned_registry() { return immortal<Locked<Registry, SharedMutex>>(); }

std::unique_ptr<PinnedBuffer> take_from_registry(void* pointer, bool is_borrowed) {
  const auto registry = pinned_registry().lock();
  const auto found = registry->find(pointer);
  require(found != registry->end(), "the pointer {} is not the start of {}{}", pointer,
          is_borrowed ? "a pinned range" : "a live pinned allocation",
          is_device_address(pointer) ? ": it is a device pointer" : "");
  require(found->second->is_borrowed() == is_borrowed, "the memory at {} is released by {}", pointer,
          is_borrowed ? "clstream_pinned_free" : "clstream_host_unpin");
  return std::move(registry->extract(found).mapped());
}

// For a caller that must wait for no host function, such as one that is itself.
// If a stream cannot take the memory, a leak is the lesser harm.
void release_behind_all_work(std::unique_ptr<PinnedBuffer> buffer) {
  auto* const owner = new std::shared_ptr<PinnedBuffer>(std::move(buffer));
  for (const Device& device : visible_devices()) {
    for (const auto& stream : all_streams(device)) {
      if (device.is_lost() && stream->drain()) continue;
      stream->in_turn([kept = *owner, &on = *stream] { on.finish_commands(); });
    }
  }
  delete owner;
}

// The driver does not know that a queued copy's host pointer is this buffer, so it would not keep it alive.
void release_pinned(void* pointer, bool is_borrowed) {
  if (pointer == nullptr || is_forked()) return;
  auto buffer = take_from_registry(pointer, is_borrowed);
  if (Backlog::is_any_on_this_thread() || is_reclaiming()) return release_behind_all_work(std::move(buffer));
  // If the copies cannot be waited for, a leak is the lesser harm.
  if (!std::ranges::all_of(visible_devices(), drain_all_streams)) static_cast<void>(buffer.release());
}

void require_unpinned(const Registry& registry, const std::byte* start, size_t bytes) {
  const auto after = registry.lower_bound(start + bytes);
  if (after == registry.begin()) return;
  const PinnedBuffer& before = *std::prev(after)->second;
  require(before.data() + before.bytes() <= start, "the {} bytes at {} overlap the {} at {}, which are already pinned",
          bytes, fmt::ptr(start), before.bytes(), fmt::ptr(before.data()));
}

// Null unless all of the range is pinned.
const PinnedBuffer* buffer_holding(const Registry& registry, const void* pointer, size_t bytes, std::string_view role) {
  require(pointer != nullptr, "{} is null", role);
  require(!is_device_address(pointer), "{} {} is a device pointer, but must be host memory", role, pointer);
  const auto after = registry.upper_bound(pointer);
  if (after == registry.begin()) return nullptr;
  const PinnedBuffer& buffer = *std::prev(after)->second;
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(buffer.data());
  if (offset >= buffer.bytes()) return nullptr;
  const bool fits = bytes <= buffer.bytes() - offset;
  require(fits || buffer.is_borrowed(),
          "{} {} is out of range: {} bytes at offset {} of a pinned allocation of {} bytes", role, pointer, bytes,
          offset, buffer.bytes());
  return fits ? &buffer : nullptr;
}

constexpr size_t huge_page_bytes = 2 << 20;

// NVIDIA's driver pins huge pages of ours twice as fast as it provides its own, and frees them five times as fast.
// They are touched here, where threads do not queue for the driver's lock.
cl::Buffer buffer_on_huge_pages(const cl::Context& context, size_t bytes) {
  std::unique_ptr<char, decltype(&std::free)> pages(
      static_cast<char*>(std::aligned_alloc(huge_page_bytes, (bytes / huge_page_bytes + 1) * huge_page_bytes)),
      std::free);
  if (!pages) throw cl::Error(CL_OUT_OF_HOST_MEMORY, "aligned_alloc");
  madvise(pages.get(), bytes, MADV_HUGEPAGE);
  for (size_t at = 0; at < bytes; at += 4096) pages.get()[at] = 0;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages.get());
  buffer.setDestructorCallback([](cl_mem /*buffer*/, void* memory) { std::free(memory); }, pages.get());
  static_cast<void>(pages.release());
  return buffer;
}

cl::Buffer create_host_buffer(Device& device, size_t bytes) {
  const Hardware& hardware = device.hardware();
  const bool huge = hardware.nvidia_sm > 0 && bytes >= huge_page_bytes && bytes <= hardware.max_allocation_bytes;
  if (huge) return buffer_on_huge_pages(device.context(), bytes);
  // Without this flag, Intel's discrete cards keep the buffer in their own memory, and map a copy of it.
  constexpr cl_mem_flags force_host_memory_intel = 1 << 20;
  const cl_mem_flags on_host = hardware.has("cl_intel_mem_force_host_memory") ? force_host_memory_intel : 0;
  return {device.context(), buffer_flags(hardware, bytes) | CL_MEM_ALLOC_HOST_PTR | on_host, bytes};
}

}  // namespace

PinnedBuffer::PinnedBuffer(Device& device, size_t bytes)
    : device_(&device), queue_(device.service_queue()()), bytes_(bytes) {
  const cl::CommandQueue& queue = device.service_queue();
  data_ = static_cast<std::byte*>(reclaiming_if_short([&] {
    try {
      buffer_ = create_host_buffer(device, bytes);
      return queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes);
    } catch (const cl::Error&) {
      fail(CLSTREAM_OUT_OF_MEMORY, "cannot pin {} bytes for {}: {}. The driver's limit for one allocation is {}", bytes,
           device.hardware().name, current_failure().what(), device.hardware().max_allocation_bytes);
    }
  }));
}

// Other drivers pin for each copy, and may keep such a buffer's contents on the device as well.
PinnedBuffer::PinnedBuffer(Device& device, void* borrowed, size_t bytes)
    : device_(&device),
      queue_(device.service_queue()()),
      bytes_(bytes),
      data_(static_cast<std::byte*>(borrowed)),
      is_borrowed_(true) {
  if (device.hardware().nvidia_sm == 0) return;
  try {
    const cl::Buffer buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, borrowed);
    device.service_queue().enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    buffer_ = buffer;
  } catch (const cl::Error&) {
    device.require_no_crash();
  }
}

PinnedBuffer::~PinnedBuffer() {
  if (buffer_() == nullptr) return;
  // The C calls, because a failure here can only be ignored.
  clEnqueueUnmapMemObject(queue_, buffer_(), data_, 0, nullptr, nullptr);
  clFinish(queue_);
}

void* allocate_pinned(Device& device, size_t bytes) {
  auto buffer = std::make_unique<PinnedBuffer>(device, bytes);
  void* pointer = buffer->data();
  pinned_registry().lock()->emplace(pointer, std::move(buffer));
  return pointer;
}

void free_pinned(void* pointer) { release_pinned(pointer, false); }

void pin(Device& device, void* pointer, size_t bytes) {
  device.require_alive();
  require(pointer != nullptr, "the memory is null");
  require(!is_device_address(pointer), "{} is a device pointer, but must be host memory", pointer);
  require(bytes <= size_t{1} << 56, "no memory has {} bytes", bytes);
  const auto registry = pinned_registry().lock();
  require_unpinned(*registry, static_cast<std::byte*>(pointer), bytes);
  registry->emplace(pointer, std::make_unique<PinnedBuffer>(device, pointer, bytes));
}

void unpin(void* pointer) { release_pinned(pointer, true); }

bool check_host_range(const void* pointer, size_t bytes, std::string_view role) {
  return buffer_holding(*pinned_registry().lock_shared(), pointer, bytes, role) != nullptr;
}

bool can_copy_later(const Device& device, const void* pointer, size_t bytes, std::string_view role) {
  const auto registry = pinned_registry().lock_shared();
  const PinnedBuffer* buffer = buffer_holding(*registry, pointer, bytes, role);
  return buffer != nullptr && (device.hardware().is_cpu() || buffer->is_mapped_for(device));
}

}  // namespace clstream::core
