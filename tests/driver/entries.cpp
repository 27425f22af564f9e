// The OpenCL entry points that the library calls.
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "layer.hpp"

using namespace layer;

namespace {

constexpr cl_int fault_code = CL_OUT_OF_RESOURCES;

template <class Function, class... Arguments>
cl_int call(Function function, Arguments... arguments) {
  return strikes(Fault::call) ? fault_code : function(arguments...);
}

std::nullptr_t refuse(cl_int* error, cl_int code) {
  if (error != nullptr) *error = code;
  return nullptr;
}

template <class Function, class... Arguments>
auto create(Kind kind, cl_int* error, Function function, Arguments... arguments)
    -> decltype(function(arguments..., error)) {
  if (strikes(Fault::call)) return refuse(error, fault_code);
  const auto object = function(arguments..., error);
  count_references(kind, object != nullptr ? 1 : 0);
  return object;
}

cl_int wait_for(cl_event event) {
  if (holds()) note_wait(event);
  return REAL(clWaitForEvents)(1, &event);
}

struct Command {
  cl_command_queue queue;
  cl_event* event;
  std::array<cl_mem, 2> buffers{};
  bool blocking = false;
  std::span<const cl_event> waits{};
  bool can_fail_silently = true;
};

// `enqueue` never blocks, so that the wait can come after the gate has opened.
cl_int submit(const Command& command, std::function<cl_int(cl_event*)> enqueue) {
  if (strikes(Fault::call)) return fault_code;
  if (is_unbacked(command.buffers[0]) || is_unbacked(command.buffers[1])) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  const bool fails = command.can_fail_silently && strikes(Fault::command);
  if (fails)
    enqueue = [&](cl_event* event) { return REAL(clEnqueueMarkerWithWaitList)(command.queue, 0, nullptr, event); };
  cl_event event = nullptr;
  cl_int code = holds() ? hold(command.queue, command.waits, &event, enqueue) : enqueue(&event);
  if (code != CL_SUCCESS) return code;
  if (fails) mark_failed(command.queue, event);
  if (command.blocking) code = wait_for(event);
  if (command.event == nullptr) {
    REAL(clReleaseEvent)(event);
  } else {
    *command.event = event;
    count_references(Kind::event, 1);
  }
  return code;
}

cl_int enqueue_marker(cl_command_queue queue, cl_event* event) {
  return REAL(clEnqueueMarkerWithWaitList)(queue, 0, nullptr, event);
}

cl_int finish(cl_command_queue queue) {
  if (!holds()) return REAL(clFinish)(queue);
  cl_event end = nullptr;
  hold(queue, {}, &end, [&](cl_event* event) { return enqueue_marker(queue, event); });
  const cl_int code = wait_for(end);
  REAL(clReleaseEvent)(end);
  return code;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's parameters have long names or none
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types

#define COUNTED(Name, Type, kind)                           \
  cl_int clRetain##Name(Type object) {                      \
    const cl_int code = call(REAL(clRetain##Name), object); \
    count_references(kind, code == CL_SUCCESS ? 1 : 0);     \
    return code;                                            \
  }                                                         \
  cl_int clRelease##Name(Type object) {                     \
    count_references(kind, -1);                             \
    return REAL(clRelease##Name)(object);                   \
  }
COUNTED(Context, cl_context, Kind::context)
COUNTED(CommandQueue, cl_command_queue, Kind::queue)
COUNTED(MemObject, cl_mem, Kind::buffer)
COUNTED(Event, cl_event, Kind::event)
COUNTED(Program, cl_program, Kind::program)
COUNTED(Kernel, cl_kernel, Kind::kernel)

#define QUERY(function, Type)                                                           \
  cl_int function(Type object, cl_uint query, size_t room, void* place, size_t* size) { \
    return call(REAL(function), object, query, room, place, size);                      \
  }
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetKernelInfo, cl_kernel)

#define QUERY_OF_PART(function, Type, Part)                                                        \
  cl_int function(Type object, Part part, cl_uint query, size_t room, void* place, size_t* size) { \
    return call(REAL(function), object, part, query, room, place, size);                           \
  }
QUERY_OF_PART(clGetProgramBuildInfo, cl_program, cl_device_id)
QUERY_OF_PART(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id)
QUERY_OF_PART(clGetKernelArgInfo, cl_kernel, cl_uint)

// NOLINTEND(bugprone-macro-parentheses)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return call(REAL(clGetPlatformIDs), room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* place, size_t* size) {
  const auto posed = posed_info(query, room, place, size);
  return posed ? *posed : call(REAL(clGetPlatformInfo), platform, query, room, place, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (std::getenv("TEST_DRIVER_PLATFORM") != nullptr) {
    if (type == CL_DEVICE_TYPE_ALL && devices != nullptr) std::puts("test driver: all devices are listed");
    type = CL_DEVICE_TYPE_ALL;  // PoCL knows nothing of the poses
  }
  return call(REAL(clGetDeviceIDs), platform, type, room, devices, count);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void* place, size_t* size) {
  const cl_int code = call(REAL(clGetEventProfilingInfo), event, query, room, place, size);
  if (code == CL_SUCCESS && place != nullptr) garble_time_of_wait(event, query, *static_cast<cl_ulong*>(place));
  return code;
}

cl_int clRetainDevice(cl_device_id device) { return call(REAL(clRetainDevice), device); }

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* place, size_t* size) {
  if (strikes(Fault::call)) return fault_code;
  const auto posed = posed_info(device, query, room, place, size);
  return posed ? *posed : REAL(clGetDeviceInfo)(device, query, room, place, size);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* error) {
  if (is_exclusive(devices[0])) return refuse(error, CL_INVALID_DEVICE);
  return create(Kind::context, error, REAL(clCreateContext), properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* error) {
  return create(Kind::queue, error, REAL(clCreateCommandQueue), context, device, flags);
}

cl_event clCreateUserEvent(cl_context context, cl_int* error) {
  count_user_event();
  return create(Kind::event, error, REAL(clCreateUserEvent), context);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* error) {
  const auto posed = posed_buffer_flags(context, flags, bytes);
  if (!posed) return refuse(error, CL_INVALID_BUFFER_SIZE);
  cl_mem buffer = create(Kind::buffer, error, REAL(clCreateBuffer), context, *posed, bytes, host);
  count_buffer(flags, bytes);
  if (buffer != nullptr && strikes(Fault::backing)) mark_unbacked(buffer);
  return buffer;
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void(CL_CALLBACK* notify)(cl_mem, void*), void* data) {
  return call(REAL(clSetMemObjectDestructorCallback), buffer, notify, data);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* error) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source += lengths != nullptr && lengths[i] > 0 ? std::string(texts[i], lengths[i]) : texts[i];
  source = posed_source(source);
  const char* text = source.c_str();
  return create(Kind::program, error, REAL(clCreateProgramWithSource), context, 1U, &text, nullptr);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* states,
                                     cl_int* error) {
  return create(Kind::program, error, REAL(clCreateProgramWithBinary), context, count, devices, lengths, binaries,
                states);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (options == nullptr) options = "";
  if (std::getenv("TEST_DRIVER_BUILDS") != nullptr && !source_of(program).empty())
    std::fprintf(stderr, "test driver builds:%s\n", options);
  if (refuses_build(options) || keeps_source(program, options)) return CL_BUILD_PROGRAM_FAILURE;
  stall_build(options);
  const auto posed = posed_options(program, options);
  if (!posed) return CL_BUILD_PROGRAM_FAILURE;
  const cl_int code = call(REAL(clBuildProgram), program, count, devices, posed->c_str(), notify, data);
  const bool describes = code == CL_SUCCESS && std::strstr(options, "-cl-kernel-arg-info") != nullptr;
  return describes && cannot_describe(program) ? CL_BUILD_PROGRAM_FAILURE : code;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
  return create(Kind::kernel, error, REAL(clCreateKernel), program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  return call(REAL(clSetKernelArg), kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint count, const cl_event* waits,
                              cl_event* event) {
  if (refuses_launch(kernel)) return CL_OUT_OF_RESOURCES;
  if (group != nullptr && refuses_group(kernel, {group, dimensions})) return CL_INVALID_WORK_GROUP_SIZE;
  return submit({.queue = queue, .event = event, .waits = {waits, count}}, [&](cl_event* made) {
    // Like PoCL, it runs no kernel behind a failed command, which may have been the upload of its offsets.
    if (has_failed(queue) || std::getenv("TEST_DRIVER_DROPS") != nullptr) return enqueue_marker(queue, made);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group, count, waits, made);
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void* to, cl_uint count, const cl_event* waits, cl_event* event) {
  return submit({queue, event, {buffer}, blocking != CL_FALSE, {waits, count}}, [&](cl_event* made) {
    if (is_staged(queue, to)) return read_out_of_turn(queue, buffer, offset, bytes, to), enqueue_marker(queue, made);
    return REAL(clEnqueueReadBuffer)(queue, buffer, CL_FALSE, offset, bytes, to, count, waits, made);
  });
}

// A blocking write promises only that its source may be reused, so one that is held back works from a copy.
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void* from, cl_uint count, const cl_event* waits, cl_event* event) {
  const bool staged = blocking != CL_FALSE && holds();
  const cl_int code =
      submit({queue, event, {buffer}, blocking != CL_FALSE && !staged, {waits, count}}, [&](cl_event* made) {
        const void* source = staged || is_staged(queue, from) ? staged_copy(from, bytes) : from;
        return REAL(clEnqueueWriteBuffer)(queue, buffer, CL_FALSE, offset, bytes, source, count, waits, made);
      });
  if (staged) note_flush(queue);
  return code;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return submit({queue, event, {from, to}, false, {waits, count}}, [&](cl_event* made) {
    return REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes, count, waits, made);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  offset %= size_t{1} << 31;  // NVIDIA's driver loses the high bits too
  return submit({queue, event, {buffer}, false, {waits, count}}, [&](cl_event* made) {
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_bytes, offset, bytes, count, waits, made);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint count, const cl_event* waits, cl_event* event, cl_int* error) {
  void* mapped = nullptr;
  const cl_int code =
      submit({queue, event, {buffer}, blocking != CL_FALSE, {waits, count}, false}, [&](cl_event* made) {
        cl_int result = CL_SUCCESS;
        mapped = REAL(clEnqueueMapBuffer)(queue, buffer, CL_FALSE, flags, offset, bytes, count, waits, made, &result);
        return result;
      });
  if (error != nullptr) *error = code;
  note_mapping(queue, mapped, bytes);
  return mapped;
}

// Spoils the memory, so that a copy which is still held back brings something else.
cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  if (holds()) std::memset(mapped, 0xff, ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE));
  forget_mapping(mapped);
  return submit({queue, event, {}, false, {waits, count}, false}, [&](cl_event* made) {
    return REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, count, waits, made);
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return submit({queue, event, {}, false, {waits, count}},
                [&](cl_event* made) { return REAL(clEnqueueMarkerWithWaitList)(queue, count, waits, made); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return submit({queue, event, {}, false, {waits, count}},
                [&](cl_event* made) { return REAL(clEnqueueBarrierWithWaitList)(queue, count, waits, made); });
}

cl_int clFlush(cl_command_queue queue) {
  count_hidden_marker();
  const cl_int code = call(REAL(clFlush), queue);
  if (holds() && code == CL_SUCCESS) note_flush(queue);
  return code;
}

cl_int clFinish(cl_command_queue queue) { return call(finish, queue); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  for (cl_event event : std::span(events, count)) {
    if (const cl_int code = call(wait_for, event); code != CL_SUCCESS) return code;
    if (has_failed(event)) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t room, void* place, size_t* size) {
  const bool asks_state = query == CL_EVENT_COMMAND_EXECUTION_STATUS && place != nullptr;
  if (asks_state && holds()) note_poll(event);
  const cl_int code = call(REAL(clGetEventInfo), event, query, room, place, size);
  auto* const state = static_cast<cl_int*>(place);
  if (asks_state && code == CL_SUCCESS && *state > CL_COMPLETE) count_hidden_marker();
  if (asks_state && code == CL_SUCCESS && *state == CL_COMPLETE && has_failed(event)) *state = fault_code;
  return code;
}

int flock(int file, int operation) noexcept {
  if (std::getenv("TEST_DRIVER_NO_FLOCK") == nullptr) return REAL(flock)(file, operation);
  errno = ENOSYS;
  return -1;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
