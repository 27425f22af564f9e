/* For libraries that build on clstream: the OpenCL objects behind its handles, and its errors and reports.
 * The rules of clstream.h hold. OpenCL objects are borrowed: retain one to keep it longer than its handle. */
#ifndef CLSTREAM_EXTEND_H
#define CLSTREAM_EXTEND_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

clstream_status clstream_opencl_device(clstream_device* device, cl_device_id* out_device, cl_context* out_context);
/* The stream's in-order queue. Commands put there are part of the stream, but do not show in the timeline.
 * A null stream is the default stream of `device`; any other must be on `device`. */
clstream_status clstream_opencl_queue(clstream_device* device, clstream_stream* stream, cl_command_queue* out_queue);
/* Fails unless `bytes` of live device memory follow the pointer. Results that are not wanted may be null. */
clstream_status clstream_opencl_buffer(const void* pointer, size_t bytes, clstream_device** out_device,
                                       cl_mem* out_buffer, size_t* out_offset_bytes);
/* 1 if the address lies in live memory that is pinned, which a stream may yet write to, and else 0. */
int clstream_is_pinned_pointer(const void* pointer);

/* Has `release` called, on any thread, before an allocation fails for lack of memory. It frees what it can spare,
 * allocates nothing, and stays registered. */
clstream_status clstream_on_memory_shortage(void (*release)(void));

/* Has the thread that compiles in the background call work(data), unless the process ends first. It must not throw.
 * clstream_compiler_sync waits for it, and so does an exit once it has begun. */
clstream_status clstream_compiler_queue(void (*work)(void*), void* data);

/* Makes `message` this thread's clstream_last_error(), and returns `status`. */
clstream_status clstream_report_error(clstream_status status, const char* message);
/* Adds a call that has just ended, after `seconds`, to the summary of CLSTREAM_VERBOSE and to the timeline.
 * The summary has a row for each pair of `what` and `how`, such as a shape and a method. */
clstream_status clstream_report_work(const char* what, const char* how, double flops, double seconds);
/* The same for an asynchronous call: what this thread queues through clstream on the stream, between these two, gets
 * one row and one span, timed by the device. A null `what` drops it. A null stream is the default one of `device`. */
clstream_status clstream_report_begin(clstream_device* device, clstream_stream* stream);
clstream_status clstream_report_end(const char* what, const char* how, double flops);
/* Whether there is a summary or a timeline to report to. This starts no driver. */
clstream_status clstream_report_wanted(int* out_wanted);

#ifdef __cplusplus
}
#endif

#endif
