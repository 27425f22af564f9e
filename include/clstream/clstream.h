/* clstream: device memory, streams, events and batches of small matrix products on any OpenCL device.
 *
 * Every function may be called from any thread, with no set-up before it. A call that fails returns a negative
 * status, leaves a message for clstream_last_error() and, unless the status is CLSTREAM_DEVICE_LOST, changes nothing.
 * A null device is the default device. A null stream is the default stream of the device that holds the call's
 * memory, or else of the default device; it is an ordinary stream and waits for no other. */
#ifndef CLSTREAM_CLSTREAM_H
#define CLSTREAM_CLSTREAM_H

#include <stddef.h>

/* The version of these headers, which have told it since 1.1.0. */
#define CLSTREAM_VERSION_MAJOR 1
#define CLSTREAM_VERSION_MINOR 1
#define CLSTREAM_VERSION_PATCH 0
/* For #if. 1.1.0 is 10100. */
#define CLSTREAM_VERSION (CLSTREAM_VERSION_MAJOR * 10000 + CLSTREAM_VERSION_MINOR * 100 + CLSTREAM_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum clstream_status {
  CLSTREAM_OK = 0,
  CLSTREAM_INVALID_ARGUMENT = -1,
  CLSTREAM_INVALID_SETTING = -2, /* an environment variable, or a file that one names */
  CLSTREAM_NO_DEVICE = -3,
  CLSTREAM_UNSUPPORTED = -4, /* the device cannot do this, such as double precision */
  CLSTREAM_OUT_OF_MEMORY = -5,
  CLSTREAM_BUILD_FAILED = -6, /* the message holds the compiler's log, or names a kernel that failed its self-test */
  CLSTREAM_DRIVER_ERROR = -7,
  CLSTREAM_DEVICE_LOST = -8, /* queued work failed: no result on that device can be trusted, and it stays unusable */
  CLSTREAM_INTERNAL_ERROR = -9
} clstream_status;

/* The message of this thread's latest failure, or "". Valid until its next one. */
const char* clstream_last_error(void);
/* The enumerator's name, such as "CLSTREAM_NO_DEVICE". */
const char* clstream_status_name(clstream_status status);
/* The library's version, as "major.minor.patch". */
const char* clstream_version(void);

/* Reproducibility: while it is on, the same calls of clstream and its libraries give the same bits on the same device,
 * in every run. It is on, for all threads, if CLSTREAM_REPRODUCIBLE or the program's latest request says so. */

clstream_status clstream_reproducible_set(int on);
clstream_status clstream_reproducible_get(int* out_on);

/* Devices */

typedef struct clstream_device clstream_device; /* lives as long as the process */

/* Owned by the library. Later versions may add members at the end. */
typedef struct clstream_device_info {
  const char* name;
  const char* vendor;
  const char* platform;
  const char* driver;
  size_t memory_bytes;
  int index;
  int compute_units;
  int is_gpu;
  int has_fp64;
} clstream_device_info;

/* Counts the visible devices (see CLSTREAM_DEVICE). With no driver the count is 0 and the call succeeds. */
clstream_status clstream_device_count(int* out_count);
clstream_status clstream_device_get(int index, clstream_device** out_device);
/* Makes this the calling thread's default device, and that of all threads that have chosen none. */
clstream_status clstream_device_set_default(clstream_device* device);
clstream_status clstream_device_describe(clstream_device* device, const clstream_device_info** out_info);
/* The device's memory, and that less what this process has allocated. Only AMD's driver shows what others hold. */
clstream_status clstream_device_memory(clstream_device* device, size_t* out_free_bytes, size_t* out_total_bytes);
/* Waits for all work queued so far on the device, by any thread on any stream. */
clstream_status clstream_device_sync(clstream_device* device);

/* Streams: work on one stream runs in order, and work on different streams may overlap. */

typedef struct clstream_stream clstream_stream;

enum {
  CLSTREAM_STREAM_LOW_PRIORITY = 1, /* priorities are hints, which many drivers ignore */
  CLSTREAM_STREAM_HIGH_PRIORITY = 2,
  CLSTREAM_STREAM_TIMED = 4 /* for clstream_event_elapsed; default streams are timed */
};

/* `name` labels the stream in diagnostics; it is copied and may be null. `flags` is 0 or CLSTREAM_STREAM_ values. */
clstream_status clstream_stream_create(clstream_device* device, const char* name, int flags,
                                       clstream_stream** out_stream);
/* Queued work still runs to its end. Null succeeds. */
clstream_status clstream_stream_destroy(clstream_stream* stream);
/* Waits for all work queued so far on the stream. */
clstream_status clstream_stream_sync(clstream_stream* stream);
/* Whether that work has ended. It may take a few calls to notice, and the work makes progress with no further call. */
clstream_status clstream_stream_query(clstream_stream* stream, int* out_idle);
/* Has a thread of ours call function(data) after the work queued so far, and before any later work on the stream. No
 * call that only queues work waits for it. The function may free memory and destroy handles, but a call of its own that
 * would wait is refused. It is not called if the device is lost. Under Oclgrind it runs within this call, and so it
 * does on PoCL's `basic` device once the stream's queue has been lent. */
clstream_status clstream_stream_call(clstream_stream* stream, void (*function)(void*), void* data);
/* The same, and release(data) is called once the data is no longer needed: also if the function is left out, or if this
 * call fails. */
clstream_status clstream_stream_call_and_release(clstream_stream* stream, void (*function)(void*), void* data,
                                                 void (*release)(void*));

/* Events: an event stands for the work that a stream held when the event was last recorded there.
 * One that was never recorded counts as done. */

typedef struct clstream_event clstream_event;

clstream_status clstream_event_create(clstream_event** out_event);
/* Waits that were already queued stay in force. Null succeeds. */
clstream_status clstream_event_destroy(clstream_event* event);
/* Replaces the earlier record. The recorded work makes progress with no further call. */
clstream_status clstream_event_record(clstream_event* event, clstream_stream* stream);
clstream_status clstream_event_query(clstream_event* event, int* out_done);
clstream_status clstream_event_sync(clstream_event* event);
/* Waits for both events, which were recorded on timed streams of one device, and gives the device's time between. */
clstream_status clstream_event_elapsed(clstream_event* start, clstream_event* end, double* out_seconds);
/* Later work on the stream waits for the event's present record. That may be on another device. */
clstream_status clstream_stream_wait(clstream_stream* stream, clstream_event* event);

/* Memory. A device pointer takes ordinary pointer arithmetic, but the host cannot dereference it. Every call checks
 * its range. Zero bytes always succeed, with any pointers, and allocating them gives null. */

/* The contents are undefined. */
clstream_status clstream_memory_allocate(clstream_device* device, size_t bytes, void** out_pointer);
/* Does not wait: queued work keeps the memory for as long as it needs it. Null succeeds. */
clstream_status clstream_memory_free(void* pointer);
/* Host memory that the device can copy to and from asynchronously, and at full speed. */
clstream_status clstream_pinned_allocate(clstream_device* device, size_t bytes, void** out_pointer);
/* First waits for all queued work, which may still use the memory. In a host function, or the release of its data, that
 * work keeps the memory instead. Null succeeds. */
clstream_status clstream_pinned_free(void* pointer);
/* Makes writable memory of the host's own count as pinned. None of it may be pinned yet, or change during the call.
 * On a GPU whose driver does not pin it, its copies stay synchronous. */
clstream_status clstream_host_pin(clstream_device* device, void* pointer, size_t bytes);
/* Before that memory is freed. First waits for all queued work; in a host function, for that which no host function
 * holds up. Null succeeds. */
clstream_status clstream_host_unpin(void* pointer);

/* Copies to or from memory pinned for the device are asynchronous. Other memory is done with when the call returns. */
clstream_status clstream_memory_upload(clstream_stream* stream, void* to_device, const void* from_host, size_t bytes);
clstream_status clstream_memory_download(clstream_stream* stream, void* to_host, const void* from_device, size_t bytes);
/* Copies within one device, asynchronously. The ranges may overlap. */
clstream_status clstream_memory_copy(clstream_stream* stream, void* to_device, const void* from_device, size_t bytes);
/* The same three for `count` pieces of `width` bytes, such as columns of a matrix, whose starts are a pitch of bytes
 * apart. What lies between them is not touched. Source and destination must have no byte in common. */
clstream_status clstream_memory_upload_2d(clstream_stream* stream, void* to_device, size_t to_pitch,
                                          const void* from_host, size_t from_pitch, size_t width, size_t count);
clstream_status clstream_memory_download_2d(clstream_stream* stream, void* to_host, size_t to_pitch,
                                            const void* from_device, size_t from_pitch, size_t width, size_t count);
clstream_status clstream_memory_copy_2d(clstream_stream* stream, void* to_device, size_t to_pitch,
                                        const void* from_device, size_t from_pitch, size_t width, size_t count);
/* Sets each byte to the lowest byte of `value`, asynchronously. */
clstream_status clstream_memory_fill(clstream_stream* stream, void* to_device, int value, size_t bytes);

/* Your own kernels, in OpenCL C 1.2. They may include <clstream/atomics.h>. Programs and kernels are built once, go
 * through the disk cache, and live as long as the process. */

typedef struct clstream_program clstream_program;
typedef struct clstream_kernel clstream_kernel;

/* `defines` holds "NAME" or "NAME=value". Both lists end with a null entry, and may be null themselves. */
clstream_status clstream_program_from_source(clstream_device* device, const char* source, const char* const* defines,
                                             const char* const* include_folders, clstream_program** out_program);
/* Includes are looked for beside the file first. */
clstream_status clstream_program_from_file(clstream_device* device, const char* path, const char* const* defines,
                                           const char* const* include_folders, clstream_program** out_program);
clstream_status clstream_program_kernel(clstream_program* program, const char* name, clstream_kernel** out_kernel);

/* Work-items in up to three dimensions; 0 marks those that are unused. Without a group size exactly that many run.
 * With one, given here or by reqd_work_group_size, they are rounded up to whole groups. */
typedef struct clstream_grid {
  size_t items[3];
  size_t group[3];
} clstream_grid;

enum {
  CLSTREAM_ARGUMENT_POINTER = 1,
  CLSTREAM_ARGUMENT_INTEGER = 2,
  CLSTREAM_ARGUMENT_REAL = 3,
  CLSTREAM_ARGUMENT_BYTES = 4,
  CLSTREAM_ARGUMENT_LOCAL = 5
};

/* The integers that an array may hold, with a sign or without. Bytes suit every parameter. */
enum { CLSTREAM_BYTE = -1, CLSTREAM_INT16 = -2, CLSTREAM_INT32 = -4, CLSTREAM_INT64 = -8 };

/* Make these with the functions below. */
typedef struct clstream_argument {
  int kind;
  size_t bytes;
  const void* pointer;
  long long integer;
  double real;
} clstream_argument;

/* For a global or constant pointer `x`; null is allowed. If the kernel's next parameter is `long x_offset`, the launch
 * fills that in with the elements from `x` to the pointer given, and it takes no argument. Otherwise the pointer must
 * be the start of an allocation. */
clstream_argument clstream_argument_pointer(const void* device_pointer);
/* The same for an array of numbers, which a parameter that points to other numbers then refuses. `type` is a
 * clstream_type or one of the integers above. */
clstream_argument clstream_argument_array(const void* device_pointer, int type);
clstream_argument clstream_argument_int(int value);
clstream_argument clstream_argument_long(long long value);
clstream_argument clstream_argument_float(float value);
clstream_argument clstream_argument_double(double value);
/* For a value of any type, such as a struct or a vector. It is read during the launch. */
clstream_argument clstream_argument_bytes(const void* value, size_t bytes);
/* For a local pointer. */
clstream_argument clstream_argument_local(size_t bytes);
/* Says of a pointer or of local memory that its elements have `element_bytes` each, and consist of numbers of `type`.
 * That is 0 for a struct whose members differ. */
clstream_argument clstream_argument_typed(clstream_argument memory, int type, int element_bytes);

/* Checks the number, kinds, sizes and types of the arguments, and queues the kernel. A null stream is the default
 * stream of the kernel's device. No items succeed. */
clstream_status clstream_kernel_launch(clstream_stream* stream, clstream_kernel* kernel, clstream_grid grid,
                                       const clstream_argument* arguments, int count);

/* Batches: C += alpha A B for each entry of a list, asynchronously.
 *
 * Blocks are column-major and unpadded: A is m x k, B is k x n and C is m x n, each of 1 to 2^30 elements. An entry
 * gives their offsets, in elements, from the device pointers a, b and c. Entries come in any order and may share a C.
 * C blocks are identical or disjoint, overlap no A or B, and have one writing stream at a time.
 * Without `_within`, offsets are the caller's responsibility; CLSTREAM_CHECK=1 checks each of them. */

typedef enum clstream_type {
  CLSTREAM_FLOAT = 1,
  CLSTREAM_DOUBLE = 2,
  CLSTREAM_COMPLEX_FLOAT = 3, /* real part, then imaginary part */
  CLSTREAM_COMPLEX_DOUBLE = 4
} clstream_type;

enum {
  CLSTREAM_BATCH_B_TRANSPOSED = 1, /* B blocks are stored n x k (and not conjugated) */
  CLSTREAM_BATCH_ONE_BASED = 2     /* offsets count from 1 */
};

/* `imag` must be 0 for the real types. */
typedef struct clstream_scalar {
  double real, imag;
} clstream_scalar;

typedef struct clstream_offsets {
  int a, b, c;
} clstream_offsets;

typedef struct clstream_task {
  int m, n, k, a, b, c;
} clstream_task;

/* Products of one shape. `entries` is in device memory, or in host memory, which is copied before the call returns. */
clstream_status clstream_batch_multiply(clstream_stream* stream, clstream_type type, int flags, int m, int n, int k,
                                        clstream_scalar alpha, const void* a, const void* b, void* c,
                                        const clstream_offsets* entries, int count);
/* Products of any shapes. `tasks` is in host memory, and is copied before the call returns. */
clstream_status clstream_batch_multiply_mixed(clstream_stream* stream, clstream_type type, int flags,
                                              clstream_scalar alpha, const void* a, const void* b, void* c,
                                              const clstream_task* tasks, int count);
/* The same two, where a, b and c have `sizes` elements, and no block may reach past those. A list on the host that does
 * is refused. One on the device cannot be seen without a wait, so there such an entry turns its C block into NaN, or
 * the nearest block that lies within c. */
clstream_status clstream_batch_multiply_within(clstream_stream* stream, clstream_type type, int flags, int m, int n,
                                               int k, clstream_scalar alpha, const void* a, const void* b, void* c,
                                               const clstream_offsets* entries, int count, const size_t sizes[3]);
clstream_status clstream_batch_multiply_mixed_within(clstream_stream* stream, clstream_type type, int flags,
                                                     clstream_scalar alpha, const void* a, const void* b, void* c,
                                                     const clstream_task* tasks, int count, const size_t sizes[3]);
/* Names the kernel family that multiplies this type on this device, such as "mma", "cpu" or "portable". */
clstream_status clstream_batch_family(clstream_device* device, clstream_type type, const char** out_name);
/* A shape that is used enough gets a faster kernel, which is built in the background. This waits for such builds, as a
 * benchmark should after it has warmed up. */
clstream_status clstream_compiler_sync(void);

/* Blocks of one array, at offsets in elements from 0. All pointers are device pointers; the calls are asynchronous. */

/* Turns each of the disjoint m x n blocks into its n x m transpose, in place. */
clstream_status clstream_blocks_transpose(clstream_stream* stream, clstream_type type, int m, int n, void* data,
                                          const int* offsets, int count);
/* Sums the squared magnitudes of each block's `sizes[i]` elements. No root is taken. */
clstream_status clstream_blocks_squared_norms(clstream_stream* stream, clstream_type type, const void* data,
                                              const int* offsets, const int* sizes, int count, float* out_norms);

#ifdef __cplusplus
}
#endif

#endif
