// VkFFT runs against a recorder in place of OpenCL. Its kernels then go through clstream like any others, which gives
// them the disk cache, the timeline, safety from many threads and the care that PoCL needs.
#include "ops/fft/generator.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstring>
#include <deque>
#include <memory>

namespace clstream::core::fft {
namespace {

using Memory = std::vector<std::byte>;

struct RecordedKernel {
  std::string source;
  std::vector<const Memory*> arguments;
};

// Stands for both the context and the queue.
struct Recorder {
  Memory data, temporary;
  std::deque<Memory> tables;
  std::deque<RecordedKernel> kernels;
  std::vector<std::pair<RecordedKernel, clstream_grid>> launches;
};

template <class T>
void cap(void* value, T limit) {
  *static_cast<T*>(value) = std::min(*static_cast<T*>(value), limit);
}

// The limits of a CPU device would give kernels that overflow its threads' stacks, and that no GPU runs.
cl_int capped_device_info(cl_device_id device, cl_device_info name, size_t bytes, void* value, size_t* out_bytes) {
  const cl_int code = clGetDeviceInfo(device, name, bytes, value, out_bytes);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) cap<cl_ulong>(value, 48 << 10);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) cap<size_t>(value, 1024);
  return code;
}

cl_mem record_table(cl_context context, cl_mem_flags, size_t bytes, void* contents, cl_int* out_code) {
  *out_code = contents != nullptr ? CL_SUCCESS : CL_INVALID_HOST_PTR;
  if (contents == nullptr) return nullptr;
  const auto* first = static_cast<const std::byte*>(contents);
  return reinterpret_cast<cl_mem>(&reinterpret_cast<Recorder*>(context)->tables.emplace_back(first, first + bytes));
}

cl_program record_source(cl_context context, cl_uint, const char** texts, const size_t*, cl_int* out_code) {
  RecordedKernel& kernel = reinterpret_cast<Recorder*>(context)->kernels.emplace_back();
  kernel.source = *texts;
  *out_code = CL_SUCCESS;
  return reinterpret_cast<cl_program>(&kernel);
}

cl_kernel record_kernel(cl_program program, const char*, cl_int* out_code) {
  *out_code = CL_SUCCESS;
  return reinterpret_cast<cl_kernel>(program);
}

cl_int record_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  if (index > 2 || bytes != sizeof(cl_mem)) return CL_INVALID_ARG_INDEX;
  auto& arguments = reinterpret_cast<RecordedKernel*>(kernel)->arguments;
  arguments.resize(index + 1);
  arguments[index] = reinterpret_cast<const Memory*>(*static_cast<const cl_mem*>(value));
  return CL_SUCCESS;
}

cl_int record_launch(cl_command_queue queue, cl_kernel kernel, cl_uint, const size_t*, const size_t* items,
                     const size_t* group, cl_uint, const cl_event*, cl_event*) {
  const clstream_grid grid{{items[0], items[1], items[2]}, {group[0], group[1], group[2]}};
  reinterpret_cast<Recorder*>(queue)->launches.emplace_back(*reinterpret_cast<RecordedKernel*>(kernel), grid);
  return CL_SUCCESS;
}

cl_int succeed(auto...) { return CL_SUCCESS; }

// VkFFT would change the locale of the whole process, under its other threads. Some versions copy the answer.
char* keep_locale(int, const char*) {
  static std::array<char, 2> name{"C"};
  return name.data();
}

}  // namespace
}  // namespace clstream::core::fft

#define VKFFT_BACKEND 3
#define clGetDeviceInfo clstream::core::fft::capped_device_info
#define clCreateBuffer clstream::core::fft::record_table
#define clCreateProgramWithSource clstream::core::fft::record_source
#define clCreateKernel clstream::core::fft::record_kernel
#define clSetKernelArg clstream::core::fft::record_argument
#define clEnqueueNDRangeKernel clstream::core::fft::record_launch
#define clBuildProgram clstream::core::fft::succeed
#define clReleaseKernel clstream::core::fft::succeed
#define clReleaseProgram clstream::core::fft::succeed
#define clReleaseMemObject clstream::core::fft::succeed
#define setlocale clstream::core::fft::keep_locale
#include <vkFFT.h>

namespace clstream::core::fft {
namespace {

// Constants are printed into the kernels, and need a decimal point.
class PlainLocale {
public:
  PlainLocale() {
    static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

private:
  locale_t previous_;
};

VkFFTConfiguration configuration_for(const LineSet& set) {
  VkFFTConfiguration configuration{};
  configuration.FFTdim = set.interleaved ? 2 : 1;
  // From 1.3 on, the sizes beyond FFTdim are ignored.
  if (!set.interleaved && VkFFTGetVersion() >= 10300) configuration.numberBatches = set.lines;
  configuration.size[0] = set.interleaved ? set.generated_lines() : set.length;
  configuration.size[1] = set.interleaved ? set.length : set.lines;
  configuration.omitDimension[0] = set.interleaved;
  configuration.doublePrecision = set.is_double;
  configuration.makeForwardPlanOnly = 1;
  configuration.useLUT = 1;         // or single precision takes the hardware's rough sines
  configuration.registerBoost = 1;  // off, since VkFFT calls it experimental
  configuration.userTempBuffer = 1;
  return configuration;
}

VkFFTResult record(const Hardware& hardware, const LineSet& set, Recorder& recorder) {
  cl_device_id id = hardware.handle();
  auto* context = reinterpret_cast<cl_context>(&recorder);
  auto* queue = reinterpret_cast<cl_command_queue>(&recorder);
  auto* data = reinterpret_cast<cl_mem>(&recorder.data);
  auto* temporary = reinterpret_cast<cl_mem>(&recorder.temporary);
  uint64_t bytes = set.length * set.generated_lines() * set.point_bytes();

  VkFFTConfiguration configuration = configuration_for(set);
  configuration.device = &id;
  configuration.context = &context;
  configuration.buffer = &data;
  configuration.tempBuffer = &temporary;
  configuration.bufferSize = configuration.tempBufferSize = &bytes;

  const PlainLocale locale;
  const auto application = std::make_unique<VkFFTApplication>();
  if (const VkFFTResult result = initializeVkFFT(application.get(), configuration)) return result;
  const std::unique_ptr<VkFFTApplication, decltype(&deleteVkFFT)> owner(application.get(), deleteVkFFT);
  // VkFFT's own value, 2^64 - 1, overflows on its way through a double.
  std::ranges::fill(application->configuration.maxComputeWorkGroupCount, uint64_t{1} << 40);
  VkFFTLaunchParams launch{};
  launch.commandQueue = &queue;
  return VkFFTAppend(application.get(), -1, &launch);
}

// Whether the data is read by the first pass alone and written by the last alone, and the third dimension is free.
bool is_plain_chain(const Recorder& recorder) {
  for (size_t i = 0; i < recorder.launches.size(); ++i) {
    const auto& [kernel, grid] = recorder.launches[i];
    const Memory* input = i == 0 ? &recorder.data : &recorder.temporary;
    const Memory* output = i + 1 == recorder.launches.size() ? &recorder.data : &recorder.temporary;
    if (kernel.arguments.size() != 3 || kernel.arguments[0] != input || kernel.arguments[1] != output) return false;
    if (grid.items[2] != 1 || kernel.source.find("_id(2)") != std::string::npos) return false;
  }
  return !recorder.launches.empty();
}

}  // namespace

std::vector<GeneratedPass> generate_passes(const Hardware& hardware, const LineSet& set) {
  Recorder recorder;
  const VkFFTResult result = record(hardware, set, recorder);
  if (result != VKFFT_SUCCESS || !is_plain_chain(recorder)) {
    fail(CLSTREAM_BUILD_FAILED, "VkFFT has no usable kernels for {} lines of length {} (its status is {})", set.lines,
         set.length, static_cast<int>(result));
  }
  std::vector<GeneratedPass> passes;
  passes.reserve(recorder.launches.size());
  for (const auto& [kernel, grid] : recorder.launches)
    passes.push_back({kernel.source, std::to_array(grid.items), std::to_array(grid.group), *kernel.arguments[2]});
  return passes;
}

}  // namespace clstream::core::fft
