#include "programs/program.hpp"

#include <thread>

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "programs/cache.hpp"
#include "programs/compiler_process.hpp"
#include "runtime/driver_guards.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {
namespace {

std::string options_for(const Device& device, const Source& source) {
  std::string options = source.options;
  if (device.hardware().is_large_intel_gpu()) options += " -cl-intel-greater-than-4GB-buffer-required";
  if (device.hardware().has_large_register_file()) options += " -DCLSTREAM_LARGE_REGISTER_FILE";
  return options;
}

// NVIDIA's compiler leaves the signals alone, and runs while the host may be installing handlers of its own.
cl_int build_here(const Device& device, const cl::Program& program, const std::string& options) {
  std::optional<HandlersKept> handlers;
  if (device.hardware().nvidia_sm == 0) handlers.emplace();
  cl_device_id handle = device.hardware().handle();
  return clBuildProgram(program(), 1, &handle, options.c_str(), nullptr, nullptr);
}

std::string log_of(const cl::Program& program, const Device& device) try {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.hardware().handle);
} catch (const cl::Error&) {
  return "the driver gives no log";  // it is still a failed build, which another kernel may stand in for
}

// Builds fail now and then when processes share the driver's own cache, so a failure counts only the second time.
cl::Program compile_here(Device& device, const Source& source) {
  const IncludeLinks links(source.includes);
  for (int attempt = 1;; ++attempt) {
    cl::Program program(device.context(), source.text);
    const cl_int code = build_here(device, program, options_for(device, source) + links.options());
    if (code == CL_SUCCESS) return program;
    if (attempt == 1) continue;
    device.require_no_crash();
    source.fail_to_build(device.hardware().name, code, links.with_real_paths(log_of(program, device)));
  }
}

// A binary of PoCL's for a CPU has machine code for groups of any size. If PoCL also finds the bitcode in it, it
// compiles that again, in this process, at the first launch with each size.
void hide_bitcode(std::string& binary) {
  constexpr std::string_view name = "/program.bc";
  const size_t at = binary.find(name);
  const bool has_machine_code = contains(binary, "\177ELF") && contains(binary, "_pocl_kernel_");
  if (binary.starts_with("poclbin") && has_machine_code && at != std::string::npos) binary[at + name.size() - 1] = '_';
}

// Nothing if the driver no longer likes its own binary.
std::optional<cl::Program> load_binary(Device& device, const Source& source, std::string binary) try {
  if (binary.starts_with("poclbin")) require_room_to_unpack(binary.size());
  hide_bitcode(binary);
  cl::Program program(device.context(), {device.hardware().handle}, {{binary.begin(), binary.end()}});
  if (build_here(device, program, options_for(device, source)) != CL_SUCCESS) return std::nullopt;
  return program;
} catch (const cl::Error&) {
  return std::nullopt;
}

bool describes_kernels(const cl::Program& program) {
  return std::ranges::none_of(kernels_in(program), [](const cl::Kernel& kernel) {
    size_t bytes = 0;
    return clGetKernelArgInfo(kernel(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, &bytes) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  });
}

// A second process would take seconds to open a busy NVIDIA card, or be refused. Oclgrind's would wipe its log.
bool can_compile_apart(const Hardware& hardware) { return hardware.nvidia_sm == 0 && !hardware.serves_one_thread(); }

std::atomic<int> compiles_under_way = 0;

// The ranks of a node want the same kernels at the same time. One takes the turn and compiles, and the others wait for
// its end and then look in the cache again. The turn ends with the result.
Descriptor take_compile_turn(const std::string& key) {
  constexpr double most_seconds = 10;  // the holder may be stopped, or have passed the lock on to a forked child
  if (!cache_takes_entries()) return Descriptor();
  const std::string name = digest({settings().cache_dir.string(), key});
  // Other ranks may want this one too, and can build it side by side with ours.
  if (compiles_under_way > 0 && world_rank()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (auto turn = try_node_lock(name)) return std::move(*turn);
  for (const Stopwatch watch; watch.seconds() < most_seconds && !try_node_lock(name);)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  // If the holder has left no entry, the others had better compile side by side than one after another.
  return Descriptor();
}

std::string key_of(const Device& device, const Source& source) {
  return cache_key(device.hardware(), {"program", source.text, source.options});
}

void store_binary_of(const cl::Program& program, const std::string& key) try {
  const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  if (!binary.empty()) cache_store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
} catch (const cl::Error&) {
  return;  // the next process compiles again
}

cl::Program compile_and_store(Device& device, const Source& source, const std::string& key, Origin origin) {
  ++compiles_under_way;
  const AtEnd count_down([] { --compiles_under_way; });
  struct BinariesLackDescriptions : std::atomic_flag {};
  auto& lack_descriptions = state_of<BinariesLackDescriptions>(device);
  const bool must_describe_kernels = origin == Origin::source_only;
  const bool stores = source.is_cacheable() && !settings().cache_dir.empty();
  if (can_compile_apart(device.hardware()) && !(must_describe_kernels && lack_descriptions.test())) {
    const auto binary = compile_apart(device, source, options_for(device, source));
    const auto program = binary ? load_binary(device, source, *binary) : std::nullopt;
    if (program && (!must_describe_kernels || describes_kernels(*program))) {
      if (stores) cache_store(key, *binary);
      return *program;
    }
    if (program) lack_descriptions.test_and_set();
  }
  cl::Program program = compile_here(device, source);
  if (stores) store_binary_of(program, key);
  return program;
}

cl::Program load_or_compile(Device& device, const Source& source, const std::string& key, Origin origin) {
  const CompilerUse use;
  const Stopwatch watch;
  const bool may_load = origin == Origin::cache_or_source && source.is_cacheable();
  const auto load = [&] {
    auto binary = may_load ? cache_load(key) : std::nullopt;
    return binary ? load_binary(device, source, std::move(*binary)) : std::nullopt;
  };
  auto loaded = load();
  Descriptor turn;
  if (may_load && !loaded) turn = take_compile_turn(key), loaded = load();
  cl::Program program = loaded ? *loaded : compile_and_store(device, source, key, origin);
  const double seconds = watch.seconds();
  add_host_work_to_timeline({(loaded ? "load " : "build ") + source.name + source.options, "build"}, seconds);
  add_to_total(loaded ? Total::programs_loaded : Total::programs_built, 1);
  if (wants(Detail::builds))
    say("{} {}{} in {:.2f} s", loaded ? "loaded" : "built", source.name, source.options, seconds);
  return program;
}

}  // namespace

const cl::Program& program_for(Device& device, const Source& source, Origin origin) {
  using Programs = GrowingMap<std::string, Once<cl::Program>>;
  const std::string key = key_of(device, source);
  return state_of<Programs>(device)[key].get([&] { return load_or_compile(device, source, key, origin); });
}

bool is_cached(const Device& device, const Source& source) { return cache_load(key_of(device, source)).has_value(); }

std::vector<cl::Kernel> kernels_in(const cl::Program& program) {
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::vector<cl::Kernel> kernels;
  for (const std::string_view name : split(names, ";")) kernels.emplace_back(program, std::string(name).c_str());
  return kernels;
}

}  // namespace clstream::core
