#include "api/hosts.hpp"

#include "offload/dbcsr/turns.hpp"
#include "offload/readiness.hpp"
#include "ops/batch/blocks.hpp"
#include "ops/batch/choice.hpp"
#include "ops/batch/tuning.hpp"
#include "ops/fill.hpp"
#include "programs/background.hpp"
#include "runtime/sharing.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core::hosts {
namespace {

void on_stream(void* handle, const void* memory, size_t bytes, const auto& transfer) {
  if (bytes == 0) return;
  const auto stream = stream_of(handle, memory);
  if (handle == nullptr) sync_all_streams(stream->device());
  transfer(*stream);
  if (handle == nullptr) stream->sync();
}

}  // namespace

// Everything starts on first use; this only makes a bad setting or tuning file show early.
void initialize() {
  has_program_own_driver = true;
  for (const Device& device : visible_devices()) tunings_of(device);
}

void initialize_for_dbcsr() {
  initialize();
  if (!is_default_device_chosen()) return;  // a guess might open another rank's GPU
  Device* const device = &default_device();
  join_sharers(*device);
  // By then the other ranks have joined too.
  in_background([=] {
    device->context();
    const bool transposes = count_sharers(*device) == 1;
    const auto build_for_blocks_of = [=](int size) {
      build_any_shape_kernel(*device, {.type = {}, .shape = {size, size, size}, .b_transposed = transposes});
    };
    in_background([=] { build_for_blocks_of(1); });
    if (transposes) in_background([=] { build_block_kernels(*device, {}); });
    in_background([=] { build_for_blocks_of(32); });  // as CP2K cuts its dense matrices
  });
}

// CP2K frees its memory after DBCSR has finalized, and may start again, so nothing is released.
void finalize() {
  for (Device& device : visible_devices()) sync_all_streams(device);
}

// DBM may run without DBCSR, and counts the sharers at its first stream.
void activate(int device) {
  set_default_device(device_at(device));
  join_sharers(device_at(device));
}

void memory_info(size_t* free_bytes, size_t* total_bytes) {
  const bool present = !visible_devices().empty();
  if (free_bytes != nullptr) *free_bytes = present ? available_bytes(default_device()) : 0;
  if (total_bytes != nullptr) *total_bytes = present ? default_device().hardware().memory_bytes : 0;
}

void* offset_pointer(void* pointer, size_t offset_bytes) {
  if (offset_bytes == 0) return pointer;
  locate(pointer, offset_bytes, "the pointer");
  return static_cast<std::byte*>(pointer) + offset_bytes;
}

void allocate_device(void** pointer, size_t bytes) {
  produce(pointer, [&] { return bytes > 0 ? allocate_memory(default_device(), bytes) : nullptr; });
}

void allocate_host(void** pointer, size_t bytes, void* stream) {
  const auto device = [&]() -> Device& { return stream != nullptr ? stream_of(stream)->device() : default_device(); };
  produce(pointer, [&] { return bytes > 0 ? allocate_pinned(device(), bytes) : nullptr; });
}

void create_named_stream(void** stream, const char* name, Priority priority) {
  produce(stream, [&] { return create_stream(default_device(), name, {priority}); });
  dbcsr::meet(*stream_of(*stream));
}

void wait_for(void* stream, void* event) {
  if (stream == nullptr || !dbcsr::waits_without_turn(*stream_of(stream), event_of(event)->marker()))
    wait_for_event(stream, event);
}

void sync_stream(void* stream) {
  if (stream != nullptr) return stream_of(stream)->sync();
  if (!visible_devices().empty()) sync_all_streams(default_device());
}

void upload(void* stream, void* to_device, const void* from_host, size_t bytes) {
  on_stream(stream, to_device, bytes, [&](Stream& on) { core::upload(on, to_device, from_host, bytes); });
}

void download(void* stream, void* to_host, const void* from_device, size_t bytes) {
  on_stream(stream, from_device, bytes, [&](Stream& on) { core::download(on, to_host, from_device, bytes); });
}

void copy(void* stream, void* to_device, const void* from_device, size_t bytes) {
  on_stream(stream, to_device, bytes, [&](Stream& on) { core::copy(on, to_device, from_device, bytes); });
}

void fill(void* stream, void* pointer, size_t offset_bytes, int value, size_t bytes) {
  on_stream(stream, pointer, bytes, [&](Stream& on) {
    void* const first = offset_pointer(pointer, offset_bytes);
    if (value != 0 || !dbcsr::zeroes_without_turn(on, first, bytes))
      core::fill(on, first, static_cast<unsigned char>(value), bytes);
  });
}

}  // namespace clstream::core::hosts
