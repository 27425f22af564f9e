// The test driver: preloaded over the OpenCL loader, it makes PoCL misbehave, or pose as other hardware.
// entries.cpp has the entry points, which ask the other files what to do. These variables steer it:
//
// TEST_DRIVER_POSE     a word for each device, in the driver's order, separated by commas; see pose.cpp
// TEST_DRIVER_BUILDS   if set, the options of each build from a source are printed
// TEST_DRIVER_DROPS    if set, launches report success and do nothing
// TEST_DRIVER_HOLDS    if set, no command runs before it has been flushed and something waits for it
// TEST_DRIVER_STAGES   if set, copies to and from host memory that is not mapped do not wait for their turn
// TEST_DRIVER_REFUSES_BUILDS, TEST_DRIVER_REFUSES_LAUNCHES
//                      of the programs that have this text among their options; each refusal is printed
// TEST_DRIVER_STALLS_BUILDS, TEST_DRIVER_GATE
//                      a build with this text among its options writes "stalled" to that file, and waits for its
//                      removal
// TEST_DRIVER_KEEPS    while this folder exists, each source is written there, with its defines, and not built
// TEST_DRIVER_MISREADS, TEST_DRIVER_AS
//                      the first text is compiled as the second, wherever a source has it
// TEST_DRIVER_CRASHES_ON
//                      a source with this text aborts the process that compiles it
// TEST_DRIVER_PLATFORM the platform's name; each request for all its devices is then printed
// TEST_DRIVER_NO_FLOCK if set, no file can be locked
// Faults are ordered through control.hpp.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "control.hpp"

#define REAL(function)                                                                             \
  [] {                                                                                             \
    static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                   \
  }()

namespace layer {

constexpr cl_mem_flags force_host_memory_intel = 1 << 20;

// What one of the clGet...Info functions says, given its arguments up to the query.
template <class Value>
Value ask(auto function, auto... arguments) {
  Value value{};
  function(arguments..., sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles are pointers
  return value;
}

// pose.cpp. Each returns nothing, or its argument, if the device is itself.
std::optional<cl_int> posed_info(cl_device_id device, cl_device_info query, size_t room, void* place, size_t* size);
std::optional<cl_int> posed_info(cl_platform_info query, size_t room, void* place, size_t* size);
bool is_exclusive(cl_device_id device);
// The flags for PoCL, or nothing if the buffer is too large.
std::optional<cl_mem_flags> posed_buffer_flags(cl_context context, cl_mem_flags flags, size_t bytes);
// Options with which PoCL does what the posed device would, or nothing if that would refuse the build.
std::optional<std::string> posed_options(cl_program program, std::string options);
// NVIDIA's driver fails a build with -cl-kernel-arg-info if a kernel has no parameters.
bool cannot_describe(cl_program program);
// AMD's driver refuses more than 256 work-items to a group, unless the kernel states its size.
bool refuses_group(cl_kernel kernel, std::span<const size_t> group);
// NVIDIA's driver gives a barrier no times, or an end before its start.
void garble_time_of_wait(cl_event event, cl_profiling_info query, cl_ulong& time);
std::string posed_source(std::string source);

// faults.cpp. Counts an occasion for the fault, and says whether it strikes.
bool strikes(Fault fault);
bool refuses_build(const char* options);
void stall_build(const char* options);
bool refuses_launch(cl_kernel kernel);
void count_references(Kind kind, int change);
void mark_failed(cl_command_queue queue, cl_event event);
bool has_failed(cl_command_queue queue);
bool has_failed(cl_event event);
void mark_unbacked(cl_mem buffer);
bool is_unbacked(cl_mem buffer);

// habits.cpp
void count_hidden_marker();
void count_user_event();
void count_buffer(cl_mem_flags flags, size_t bytes);
Costs costs();
std::string source_of(cl_program program);  // empty if it comes from a binary
bool keeps_source(cl_program program, const char* options);

// staging.cpp
void note_mapping(cl_command_queue queue, const void* start, size_t bytes);
void forget_mapping(const void* start);
bool is_staged(cl_command_queue queue, const void* host);
const void* staged_copy(const void* data, size_t bytes);
void read_out_of_turn(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes, void* to);

// holding.cpp
bool holds();
// Queues a command behind a gate. `enqueue` must not block, and must yield an event.
cl_int hold(cl_command_queue queue, std::span<const cl_event> waits, cl_event* event,
            const std::function<cl_int(cl_event*)>& enqueue);
void note_flush(cl_command_queue queue);
void note_wait(cl_event event);
void note_poll(cl_event event);

}  // namespace layer
