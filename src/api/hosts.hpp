// What the faces for DBCSR, CP2K and LIBXSTREAM have in common.
#pragma once

#include "api/handles.hpp"

namespace clstream::core::hosts {

void initialize();
// Also starts to build what DBCSR's first multiplication will need.
void initialize_for_dbcsr();
void finalize();
void activate(int device);
inline void sync_device() { sync_all_streams(default_device()); }
void memory_info(size_t* free_bytes, size_t* total_bytes);
void* offset_pointer(void* pointer, size_t offset_bytes);
void allocate_device(void** pointer, size_t bytes);
// A stream given here only says which device the memory is for.
void allocate_host(void** pointer, size_t bytes, void* stream);
void create_named_stream(void** stream, const char* name, Priority priority);
void wait_for(void* stream, void* event);
void sync_stream(void* stream);

// These follow CUDA: on the null stream they wait for the whole device, before and after.
void upload(void* stream, void* to_device, const void* from_host, size_t bytes);
void download(void* stream, void* to_host, const void* from_device, size_t bytes);
void copy(void* stream, void* to_device, const void* from_device, size_t bytes);
void fill(void* stream, void* pointer, size_t offset_bytes, int value, size_t bytes);

}  // namespace clstream::core::hosts
