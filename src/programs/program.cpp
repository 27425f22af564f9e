#include "programs/program.hpp"

#include <chrono>

#include "base/log.hpp"
#include "programs/cache.hpp"
#include "programs/compile_turn.hpp"
#include "programs/include_links.hpp"
#include "runtime/compiler_use.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"
#include "runtime/workspace.hpp"

namespace clstream::core {
namespace {

using Programs = GrowingMap<std::string, Once<cl::Program>>;

std::string key_of(const Device& device, const Source& source) {
  return cache_key(device.hardware(), {"program", source.text, source.options});
}

std::string options_for(const Device& device, const Source& source) {
  std::string options = source.options;
  if (device.hardware().is_large_intel_gpu()) options += " -cl-intel-greater-than-4GB-buffer-required";
  if (device.hardware().has_large_register_file()) options += " -DCLSTREAM_LARGE_REGISTER_FILE";
  return options;
}

std::optional<cl::Program> load(Device& device, const Source& source, const std::string& key) {
  const auto binary = cache_load(key);
  if (!binary) return std::nullopt;
  try {
    cl::Program program(device.context(), {device.hardware().handle}, {{binary->begin(), binary->end()}});
    program.build(options_for(device, source).c_str());
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;  // the driver no longer likes its own binary
  }
}

void store(const cl::Program& program, const std::string& key) {
  try {
    const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    if (!binary.empty()) cache_store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
  } catch (const cl::Error&) {
    return;  // the next process compiles again
  }
}

std::string log_of(const cl::Program& program, const Device& device) try {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.hardware().handle);
} catch (const cl::Error&) {
  return "the driver gives no log";  // it is still a failed build, which another kernel may stand in for
}

// Builds fail now and then when processes share PoCL's own cache, so a failure counts only the second time.
cl::Program compile(Device& device, const Source& source) {
  const IncludeLinks links(source.includes);
  const std::string options = options_for(device, source) + links.options();
  for (int attempt = 1;; ++attempt) {
    cl::Program program(device.context(), source.text);
    cl_device_id handle = device.hardware().handle();
    const cl_int code = clBuildProgram(program(), 1, &handle, options.c_str(), nullptr, nullptr);
    if (code == CL_SUCCESS) return program;
    if (attempt == 2) {
      device.require_no_crash();
      fail(CLSTREAM_BUILD_FAILED, "{}{} does not build for {} (OpenCL error {}):\n{}", source.name, source.options,
           device.hardware().name, code, links.with_real_paths(source.with_own_places(log_of(program, device))));
    }
  }
}

cl::Program load_or_compile(Device& device, const Source& source, const std::string& key, Origin origin) {
  if (Workspace::is_any_claimed_by_this_thread())
    fail(CLSTREAM_INTERNAL_ERROR, "building {} would hold up the other threads of a stream", source.name);
  const CompilerUse use(device.hardware().is_cpu());
  const auto start = std::chrono::steady_clock::now();
  const bool may_load = origin == Origin::cache_or_source && source.is_cacheable();
  auto loaded = may_load ? load(device, source, key) : std::nullopt;
  std::optional<CompileTurn> turn;
  if (may_load && !loaded) turn.emplace(key), loaded = load(device, source, key);
  cl::Program program = loaded ? *loaded : compile(device, source);
  if (!loaded && source.is_cacheable() && !settings().cache_dir.empty()) store(program, key);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  add_host_work_to_timeline({(loaded ? "load " : "build ") + source.name + source.options, "build"}, time);
  add_to_total(loaded ? Total::programs_loaded : Total::programs_built, 1);
  if (wants(Detail::builds)) {
    say("{} {}{} in {:.2f} s", loaded ? "loaded" : "built", source.name, source.options, time.count());
  }
  return program;
}

}  // namespace

const cl::Program& program_for(Device& device, const Source& source, Origin origin) {
  const std::string key = key_of(device, source);
  return state_of<Programs>(device)[key].get([&] { return load_or_compile(device, source, key, origin); });
}

bool is_cached(const Device& device, const Source& source) { return cache_load(key_of(device, source)).has_value(); }

}  // namespace clstream::core
