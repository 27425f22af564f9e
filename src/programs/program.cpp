#include "programs/program.hpp"

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "programs/build.hpp"
#include "programs/cache.hpp"
#include "programs/compile_turn.hpp"
#include "runtime/compiler_use.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {
namespace {

using Programs = GrowingMap<std::string, Once<cl::Program>>;

std::string key_of(const Device& device, const Source& source) {
  return cache_key(device.hardware(), {"program", source.text, source.options});
}

std::optional<cl::Program> load(Device& device, const Source& source, const std::string& key) {
  auto binary = cache_load(key);
  return binary ? load_binary(device, source, std::move(*binary)) : std::nullopt;
}

void store(const Compiled& compiled, const std::string& key) try {
  if (!compiled.binary.empty()) return cache_store(key, compiled.binary);
  const auto binary = compiled.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  if (!binary.empty()) cache_store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
} catch (const cl::Error&) {
  return;  // the next process compiles again
}

cl::Program compile_and_store(Device& device, const Source& source, const std::string& key, Origin origin) {
  const Compiled compiled = compile(device, source, origin == Origin::source_only);
  if (source.is_cacheable() && !settings().cache_dir.empty()) store(compiled, key);
  return compiled.program;
}

cl::Program load_or_compile(Device& device, const Source& source, const std::string& key, Origin origin) {
  const CompilerUse use;
  const Stopwatch watch;
  const bool may_load = origin == Origin::cache_or_source && source.is_cacheable();
  auto loaded = may_load ? load(device, source, key) : std::nullopt;
  Descriptor turn;
  if (may_load && !loaded) turn = take_compile_turn(key), loaded = load(device, source, key);
  cl::Program program = loaded ? *loaded : compile_and_store(device, source, key, origin);
  const double seconds = watch.seconds();
  add_host_work_to_timeline({(loaded ? "load " : "build ") + source.name + source.options, "build"}, seconds);
  add_to_total(loaded ? Total::programs_loaded : Total::programs_built, 1);
  if (wants(Detail::builds)) {
    say("{} {}{} in {:.2f} s", loaded ? "loaded" : "built", source.name, source.options, seconds);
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
