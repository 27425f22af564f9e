/* A program written for LIBXSTREAM, which uses all of its three public headers. */
#include <libxstream/libxstream.h>
#include <libxstream/libxstream_cp2k.h>
#include <libxstream/libxstream_dbcsr.h>

#include "acc_opencl.h"

int main(void) {
  libxstream_init_config_t config;
  libxstream_stream_t* stream = NULL;
  libxstream_event_t* event = NULL;
  void* host = NULL;
  void* device = NULL;
  void* view = NULL;
  int count = 0;
  libxstream_bool_t done = 0;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  libxstream_init_config_default(&config);
  config.usm = 2;
  config.device = 0;
  OFFLOAD_CHECK(libxstream_init_config(&config));
  OFFLOAD_CHECK(libxstream_device_count(&count));
  OFFLOAD_CHECK(libxstream_device_set_active(count - 1));
  OFFLOAD_CHECK(libxstream_mem_info(&free_bytes, &total_bytes));
  OFFLOAD_CHECK(libxstream_stream_create(&stream, "client", LIBXSTREAM_STREAM_HIGH | LIBXSTREAM_STREAM_PROFILING));
  OFFLOAD_CHECK(libxstream_stream_set_profiling(stream));
  OFFLOAD_CHECK(libxstream_event_create(&event));
  OFFLOAD_CHECK(libxstream_mem_host_allocate(&host, 8, NULL));
  OFFLOAD_CHECK(libxstream_mem_allocate(&device, 8));
  OFFLOAD_CHECK(libxstream_mem_offset(&view, device, 4));
  memcpy(host, DBCSR_STRINGIFY(abcdefg), 8);
  OFFLOAD_CHECK(libxstream_mem_copy_h2d(host, device, 8, NULL));
  OFFLOAD_CHECK(libxstream_mem_copy_d2d(device, view, 2, stream));
  OFFLOAD_CHECK(c_dbcsr_acc_opencl_memset(device, '-', 1, 1, stream));
  OFFLOAD_CHECK(libxstream_mem_zero(view, 2, 1, stream));
  OFFLOAD_CHECK(libxstream_mem_copy_d2h(device, host, 8, stream));
  OFFLOAD_CHECK(libxstream_event_record(event, stream));
  OFFLOAD_CHECK(libxstream_stream_wait_event(NULL, event));
  OFFLOAD_CHECK(libxstream_event_sync(event));
  OFFLOAD_CHECK(libxstream_event_query(event, &done));
  const int right = done && strcmp((char*)host, "a-cdab") == 0 && free_bytes > 0 && free_bytes <= total_bytes;
  OFFLOAD_CHECK(libxstream_stream_sync(stream));
  OFFLOAD_CHECK(libxstream_device_sync());
  OFFLOAD_CHECK(libxstream_event_destroy(event));
  OFFLOAD_CHECK(libxstream_stream_destroy(stream));
  OFFLOAD_CHECK(libxstream_mem_deallocate(device));
  OFFLOAD_CHECK(libxstream_mem_host_deallocate(host, NULL));
  OFFLOAD_CHECK(libxstream_finalize());
#ifdef __LIBXSTREAM
  return !right;
#else
  return 1 + right; /* without that macro CP2K would quietly stay on the CPU */
#endif
}
