// DBCSR's ACC interface: devices, streams, events and memory.
#include <clstream/dbcsr.h>

#include "api/hosts.hpp"
#include "offload/dbcsr/turns.hpp"

using namespace clstream::core;

namespace {

// DBCSR's own streams all pass -1, for no preference.
constexpr int most_urgent = 0;
constexpr int least_urgent = 2;

Priority priority_of(int number) {
  if (number == most_urgent) return Priority::high;
  return number >= least_urgent ? Priority::low : Priority::normal;
}

}  // namespace

int c_dbcsr_acc_init() { return reported(__func__, hosts::initialize_for_dbcsr); }

int c_dbcsr_acc_finalize() { return reported(__func__, hosts::finalize); }

// Each failure is returned by its own call, and a lost device must stay lost.
void c_dbcsr_acc_clear_errors() {}

int c_dbcsr_acc_get_ndevices(int* count) { return reported(__func__, count_devices, count); }

int c_dbcsr_acc_set_active_device(int index) { return reported(__func__, hosts::activate, index); }

int c_dbcsr_acc_device_synchronize() {
  dbcsr::begin_tick();
  return reported(__func__, hosts::sync_device);
}

int c_dbcsr_acc_stream_priority_range(int* least, int* greatest) {
  if (least != nullptr) *least = least_urgent;
  if (greatest != nullptr) *greatest = most_urgent;
  return CLSTREAM_OK;
}

int c_dbcsr_acc_stream_create(void** stream, const char* name, int priority) {
  return reported(__func__, hosts::create_named_stream, stream, name, priority_of(priority));
}

int c_dbcsr_acc_stream_destroy(void* stream) { return reported(__func__, destroy_stream, stream); }

int c_dbcsr_acc_stream_sync(void* stream) { return reported(__func__, hosts::sync_stream, stream); }

int c_dbcsr_acc_stream_wait_event(void* stream, void* event) {
  return reported(__func__, hosts::wait_for, stream, event);
}

int c_dbcsr_acc_event_create(void** event) {
  return reported(__func__, [&] { produce(event, create_event); });
}

int c_dbcsr_acc_event_destroy(void* event) { return reported(__func__, destroy_event, event); }

int c_dbcsr_acc_event_record(void* event, void* stream) { return reported(__func__, record_event, event, stream); }

int c_dbcsr_acc_event_query(void* event, c_dbcsr_acc_bool_t* has_occurred) {
  return reported(__func__, query_event, event, has_occurred);
}

int c_dbcsr_acc_event_synchronize(void* event) { return reported(__func__, sync_event, event); }

int c_dbcsr_acc_dev_mem_allocate(void** pointer, size_t bytes) {
  return reported(__func__, hosts::allocate_device, pointer, bytes);
}

int c_dbcsr_acc_dev_mem_deallocate(void* pointer) {
  return reported(__func__, [&] {
    if (!is_forked()) dbcsr::forget_panel(pointer);
    free_memory(pointer);
  });
}

int c_dbcsr_acc_dev_mem_set_ptr(void** view, void* other, size_t offset_bytes) {
  return reported(__func__, [&] {
    // DBCSR ignores this status, so a failure must not leave a usable pointer behind.
    result(view) = nullptr;
    *view = hosts::offset_pointer(other, offset_bytes);
  });
}

int c_dbcsr_acc_dev_mem_info(size_t* free_bytes, size_t* total_bytes) {
  return reported(__func__, hosts::memory_info, free_bytes, total_bytes);
}

int c_dbcsr_acc_host_mem_allocate(void** pointer, size_t bytes, void* stream) {
  return reported(__func__, hosts::allocate_host, pointer, bytes, stream);
}

int c_dbcsr_acc_host_mem_deallocate(void* pointer, void* /*stream*/) {
  return reported(__func__, free_pinned, pointer);
}

int c_dbcsr_acc_memcpy_h2d(const void* from_host, void* to_device, size_t bytes, void* stream) {
  return reported(__func__, hosts::upload, stream, to_device, from_host, bytes);
}

int c_dbcsr_acc_memcpy_d2h(const void* from_device, void* to_host, size_t bytes, void* stream) {
  return reported(__func__, hosts::download, stream, to_host, from_device, bytes);
}

int c_dbcsr_acc_memcpy_d2d(const void* from_device, void* to_device, size_t bytes, void* stream) {
  return reported(__func__, hosts::copy, stream, to_device, from_device, bytes);
}

int c_dbcsr_acc_memset_zero(void* pointer, size_t offset_bytes, size_t bytes, void* stream) {
  return reported(__func__, hosts::fill, stream, pointer, offset_bytes, 0, bytes);
}

int c_dbcsr_acc_opencl_memset(void* pointer, int value, size_t offset_bytes, size_t bytes, void* stream) {
  return reported(__func__, hosts::fill, stream, pointer, offset_bytes, value, bytes);
}
