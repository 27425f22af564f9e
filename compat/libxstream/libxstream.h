/* The API of LIBXSTREAM 1.0.0, served by clstream.
 *
 * Calls return 0, or a negative value after printing the cause on standard error. A copy or fill on the null stream
 * waits for the whole device before and after. */
#ifndef LIBXSTREAM_H
#define LIBXSTREAM_H

/* Programs written for LIBXSTREAM get these through it. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define CLSTREAM_DEFAULT(value) = value
extern "C" {
#else
#define CLSTREAM_DEFAULT(value)
#endif

typedef int libxstream_bool_t;
typedef struct libxstream_stream_t libxstream_stream_t;
typedef struct libxstream_event_t libxstream_event_t;

/* A negative member leaves the choice to the environment. */
typedef struct libxstream_init_config_t {
  int usm;       /* no effect: memory is always OpenCL buffers */
  int device;    /* the active device */
  int verbosity; /* as CLSTREAM_VERBOSE, unless that is set */
  int subbuffer; /* no effect: kernels always get a buffer and an offset */
} libxstream_init_config_t;

void libxstream_init_config_default(libxstream_init_config_t* config);
int libxstream_init_config(const libxstream_init_config_t* config);
int libxstream_init(void);
int libxstream_finalize(void);

int libxstream_device_count(int* count);
int libxstream_device_set_active(int index);
int libxstream_device_sync(void);

typedef enum libxstream_stream_flags_t {
  LIBXSTREAM_STREAM_DEFAULT = 0,
  LIBXSTREAM_STREAM_LOW = 1,
  LIBXSTREAM_STREAM_HIGH = 2,
  LIBXSTREAM_STREAM_PROFILING = 4 /* no effect: nothing in this API reads the times */
} libxstream_stream_flags_t;

int libxstream_stream_create(libxstream_stream_t** stream, const char* name CLSTREAM_DEFAULT(nullptr),
                             int flags CLSTREAM_DEFAULT(LIBXSTREAM_STREAM_DEFAULT));
int libxstream_stream_destroy(libxstream_stream_t* stream);
int libxstream_stream_sync(libxstream_stream_t* stream);
int libxstream_stream_wait_event(libxstream_stream_t* stream, libxstream_event_t* event);
/* Like LIBXSTREAM_STREAM_PROFILING. */
int libxstream_stream_set_profiling(libxstream_stream_t* stream);

int libxstream_event_create(libxstream_event_t** event);
int libxstream_event_destroy(libxstream_event_t* event);
int libxstream_event_record(libxstream_event_t* event, libxstream_stream_t* stream);
int libxstream_event_query(libxstream_event_t* event, libxstream_bool_t* has_occurred);
int libxstream_event_sync(libxstream_event_t* event);

int libxstream_mem_allocate(void** pointer, size_t bytes);
int libxstream_mem_deallocate(void* pointer);
int libxstream_mem_offset(void** view, void* other, size_t offset_bytes);
int libxstream_mem_info(size_t* free_bytes, size_t* total_bytes);
int libxstream_mem_host_allocate(void** pointer, size_t bytes, libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));
int libxstream_mem_host_deallocate(void* pointer, libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));

/* The source comes first. */
int libxstream_mem_copy_h2d(const void* from_host, void* to_device, size_t bytes,
                            libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));
int libxstream_mem_copy_d2h(const void* from_device, void* to_host, size_t bytes,
                            libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));
int libxstream_mem_copy_d2d(const void* from_device, void* to_device, size_t bytes,
                            libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));
int libxstream_mem_zero(void* pointer, size_t offset_bytes, size_t bytes,
                        libxstream_stream_t* stream CLSTREAM_DEFAULT(nullptr));

#undef CLSTREAM_DEFAULT
#ifdef __cplusplus
}
#endif

#endif
