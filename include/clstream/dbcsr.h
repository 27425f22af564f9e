/* The accelerator interface of DBCSR. DBCSR declares these itself; this header is for other callers.
 *
 * Calls return 0, or a negative clstream_status after printing the cause on standard error. Handles and pointers are
 * those of clstream.h. A copy or fill on the null stream waits for the whole device before and after, as under CUDA. */
#ifndef CLSTREAM_DBCSR_H
#define CLSTREAM_DBCSR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int c_dbcsr_acc_bool_t;

/* Optional, and safe in any order and number. Finalizing waits for queued work and leaves all handles valid. */
int c_dbcsr_acc_init(void);
int c_dbcsr_acc_finalize(void);
void c_dbcsr_acc_clear_errors(void);

int c_dbcsr_acc_get_ndevices(int* count);
int c_dbcsr_acc_set_active_device(int index);
int c_dbcsr_acc_device_synchronize(void);

/* A lower number is more urgent. Either pointer may be null, and any priority is accepted. */
int c_dbcsr_acc_stream_priority_range(int* least, int* greatest);
int c_dbcsr_acc_stream_create(void** stream, const char* name, int priority);
int c_dbcsr_acc_stream_destroy(void* stream);
int c_dbcsr_acc_stream_sync(void* stream);
int c_dbcsr_acc_stream_wait_event(void* stream, void* event);

int c_dbcsr_acc_event_create(void** event);
int c_dbcsr_acc_event_destroy(void* event);
int c_dbcsr_acc_event_record(void* event, void* stream);
int c_dbcsr_acc_event_query(void* event, c_dbcsr_acc_bool_t* has_occurred);
int c_dbcsr_acc_event_synchronize(void* event);

int c_dbcsr_acc_dev_mem_allocate(void** pointer, size_t bytes);
int c_dbcsr_acc_dev_mem_deallocate(void* pointer);
int c_dbcsr_acc_dev_mem_set_ptr(void** view, void* other, size_t offset_bytes);
int c_dbcsr_acc_dev_mem_info(size_t* free_bytes, size_t* total_bytes);
int c_dbcsr_acc_host_mem_allocate(void** pointer, size_t bytes, void* stream);
int c_dbcsr_acc_host_mem_deallocate(void* pointer, void* stream);

/* The source comes first. */
int c_dbcsr_acc_memcpy_h2d(const void* from_host, void* to_device, size_t bytes, void* stream);
int c_dbcsr_acc_memcpy_d2h(const void* from_device, void* to_host, size_t bytes, void* stream);
int c_dbcsr_acc_memcpy_d2d(const void* from_device, void* to_device, size_t bytes, void* stream);
int c_dbcsr_acc_memset_zero(void* pointer, size_t offset_bytes, size_t bytes, void* stream);
int c_dbcsr_acc_opencl_memset(void* pointer, int value, size_t offset_bytes, size_t bytes, void* stream);

/* DBCSR's acc_libsmm.h, if it came first, has declared the rest. */
#if !defined(DBCSR_ACC_LIBSMM_H) && !defined(CLSTREAM_OMIT_LIBSMM)

typedef enum libsmm_acc_data_t {
  dbcsr_type_real_4 = 1,
  dbcsr_type_real_8 = 3,
  dbcsr_type_complex_4 = 5,
  dbcsr_type_complex_8 = 7
} libsmm_acc_data_t;

int libsmm_acc_init(void);
int libsmm_acc_finalize(void);
c_dbcsr_acc_bool_t libsmm_acc_is_thread_safe(void);

/* Transposes the m x n blocks at offsets[first] and after (0-based), unless m or n exceeds max_kernel_dim. */
int libsmm_acc_transpose(const int* offsets, int first, int count, void* data, libsmm_acc_data_t type, int m, int n,
                         int max_kernel_dim, void* stream);

/* C += A B, with B stored n x k unless k or n exceeds max_kernel_dim. Offsets are 1-based. If `one_shape`, the entries
 * are the 3 ints (a, b, c) of device_stack; else the 7 ints (m, n, k, a, b, c, unused) of host_stack.
 * A negative result leaves C untouched. If C may have changed, a failure stops the program.
 * On DBCSR's own streams of a shared NVIDIA GPU, B is never transposed, and small stacks are declined. */
int libsmm_acc_process(const int* host_stack, const int* device_stack, int count, libsmm_acc_data_t type, const void* a,
                       const void* b, void* c, int m, int n, int k, int max_kernel_dim, c_dbcsr_acc_bool_t one_shape,
                       void* stack_stream, void* c_stream);

/* The sum of squares of each block, without a root. */
int c_calculate_norms(const double* data, int count, const int* offsets, const int* sizes, float* norms, void* stream);

#endif

#ifdef __cplusplus
}
#endif

#endif
