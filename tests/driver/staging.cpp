// Which host memory a context has mapped. Intel's driver stages all other memory as soon as a copy is queued.
#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>

#include "layer.hpp"

namespace layer {
namespace {

struct Mapping {
  cl_context context;
  const char* start;
  size_t bytes;
};

struct HostMemory {
  std::mutex mutex;
  std::list<Mapping> mappings;
  std::list<std::string> copies;
};

// Never destroyed, as copies may still be queued at exit.
HostMemory& host_memory() {
  static auto* const state = new HostMemory;
  return *state;
}

bool stages() { return std::getenv("TEST_DRIVER_STAGES") != nullptr; }

cl_context context_of(cl_command_queue queue) {
  return ask<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

}  // namespace

void note_mapping(cl_command_queue queue, const void* start, size_t bytes) {
  if (!stages()) return;
  const std::lock_guard lock(host_memory().mutex);
  host_memory().mappings.push_back({context_of(queue), static_cast<const char*>(start), bytes});
}

void forget_mapping(const void* start) {
  if (!stages()) return;
  const std::lock_guard lock(host_memory().mutex);
  std::erase_if(host_memory().mappings, [&](const Mapping& mapping) { return mapping.start == start; });
}

bool is_staged(cl_command_queue queue, const void* host) {
  if (!stages()) return false;
  const std::lock_guard lock(host_memory().mutex);
  return std::ranges::none_of(host_memory().mappings, [&](const Mapping& mapping) {
    return mapping.context == context_of(queue) && host >= mapping.start && host < mapping.start + mapping.bytes;
  });
}

const void* staged_copy(const void* data, size_t bytes) {
  const std::lock_guard lock(host_memory().mutex);
  return host_memory().copies.emplace_back(static_cast<const char*>(data), bytes).data();
}

void read_out_of_turn(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes, void* to) {
  auto* const device = ask<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  cl_command_queue other = REAL(clCreateCommandQueue)(context_of(queue), device, 0, nullptr);
  REAL(clEnqueueReadBuffer)(other, buffer, CL_TRUE, offset, bytes, to, 0, nullptr, nullptr);
  REAL(clReleaseCommandQueue)(other);
}

}  // namespace layer
