// When faults strike, what they have struck, and how many driver objects are alive.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "layer.hpp"

namespace layer {
namespace {

std::atomic<Fault> armed_fault;
std::atomic<long> armed_occasion;
std::atomic<long> occasions_seen;
std::array<std::atomic<long>, kind_count> references;
// A run has one fault.
std::atomic<const void*> failed_queue;
std::atomic<const void*> failed_event;
std::atomic<const void*> unbacked_buffer;

void arm(Fault fault, long nth) {
  armed_fault = fault;
  armed_occasion = nth;
  occasions_seen = 0;
}

References count_all() {
  References counts{};
  std::ranges::copy(references, counts.begin());
  return counts;
}

bool refuses(const char* part, const char* options) {
  if (part == nullptr || std::strstr(options, part) == nullptr) return false;
  std::fprintf(stderr, "test driver refuses:%s\n", options);
  return true;
}

}  // namespace

bool refuses_build(const char* options) { return refuses(std::getenv("TEST_DRIVER_REFUSES_BUILDS"), options); }

void stall_build(const char* options) {
  const char* const part = std::getenv("TEST_DRIVER_STALLS_BUILDS");
  const char* const gate = std::getenv("TEST_DRIVER_GATE");
  if (part == nullptr || gate == nullptr || std::strstr(options, part) == nullptr) return;
  std::fstream(gate) << "stalled";
  while (std::filesystem::exists(gate)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

bool refuses_launch(cl_kernel kernel) {
  static const char* const part = std::getenv("TEST_DRIVER_REFUSES_LAUNCHES");
  if (part == nullptr) return false;
  auto* const program = ask<cl_program>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
  auto* const device = ask<cl_device_id>(REAL(clGetProgramInfo), program, CL_PROGRAM_DEVICES);
  const auto options =
      ask<std::array<char, 1000>>(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_OPTIONS);
  return refuses(part, options.data());
}

bool strikes(Fault fault) { return fault == armed_fault && ++occasions_seen == armed_occasion; }
void count_references(Kind kind, int change) { references[kind] += change; }

// They are retained for good, so that no later object gets their address.
void mark_failed(cl_command_queue queue, cl_event event) {
  REAL(clRetainCommandQueue)(queue);
  REAL(clRetainEvent)(event);
  failed_queue = queue;
  failed_event = event;
}

void mark_unbacked(cl_mem buffer) {
  REAL(clRetainMemObject)(buffer);
  unbacked_buffer = buffer;
}

bool has_failed(cl_command_queue queue) { return queue == failed_queue; }
bool has_failed(cl_event event) { return event == failed_event; }
bool is_unbacked(cl_mem buffer) { return buffer != nullptr && buffer == unbacked_buffer; }

}  // namespace layer

extern "C" const layer::Control test_driver{layer::arm, [] { return layer::occasions_seen.load(); }, layer::count_all,
                                            layer::costs};
