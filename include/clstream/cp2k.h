/* The offload interface of CP2K. Handles and pointers are those of clstream.h, and the destination comes first.
 * A function that returns no status prints the cause of a failure and stops the program. */
#ifndef CLSTREAM_CP2K_H
#define CLSTREAM_CP2K_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void* offloadStream_t;
typedef void* offloadEvent_t;
typedef int offloadError_t;
#define offloadSuccess 0

const char* offloadGetErrorName(offloadError_t error);
/* Whether queued work has failed on the active device. */
offloadError_t offloadGetLastError(void);
void offloadDeviceSynchronize(void);

void offloadMalloc(void** pointer, size_t bytes);
void offloadFree(void* pointer);
void offloadMallocHost(void** pointer, size_t bytes);
void offloadFreeHost(void* pointer);

void offloadMemcpyAsyncHtoD(void* to_device, const void* from_host, size_t bytes, offloadStream_t stream);
void offloadMemcpyAsyncDtoH(void* to_host, const void* from_device, size_t bytes, offloadStream_t stream);
void offloadMemcpyAsyncDtoD(void* to_device, const void* from_device, size_t bytes, offloadStream_t stream);
void offloadMemsetAsync(void* pointer, int value, size_t bytes, offloadStream_t stream);

/* These wait for the whole device before and after. */
void offloadMemcpyHtoD(void* to_device, const void* from_host, size_t bytes);
void offloadMemcpyDtoH(void* to_host, const void* from_device, size_t bytes);
void offloadMemset(void* pointer, int value, size_t bytes);
/* OpenCL has no symbols that the host can name, so `symbol` must be a device pointer. */
void offloadMemcpyToSymbol(const void* symbol, const void* from_host, size_t bytes);
/* OpenCL kernels cannot allocate, so there is no heap to grow and any size is accepted. */
void offloadEnsureMallocHeapSize(size_t bytes);

void offloadStreamCreate(offloadStream_t* stream);
void offloadStreamDestroy(offloadStream_t stream);
void offloadStreamSynchronize(offloadStream_t stream);
void offloadStreamWaitEvent(offloadStream_t stream, offloadEvent_t event);

void offloadEventCreate(offloadEvent_t* event);
void offloadEventDestroy(offloadEvent_t event);
void offloadEventRecord(offloadEvent_t event, offloadStream_t stream);
bool offloadEventQuery(offloadEvent_t event);
void offloadEventSynchronize(offloadEvent_t event);

/* CP2K declares this with a task type of its own, so other callers have to ask for it. */
#ifdef CLSTREAM_DECLARE_DBM
struct clstream_task;
/* C += alpha A B^T with 0-based offsets. `host_tasks` and `device_tasks` hold the same list. */
void dbm_multiply_gpu_launch_kernel(offloadStream_t stream, double alpha, int count,
                                    const struct clstream_task* host_tasks, const struct clstream_task* device_tasks,
                                    const double* a, const double* b, double* c);
#endif

#ifdef __cplusplus
}
#endif

#endif
