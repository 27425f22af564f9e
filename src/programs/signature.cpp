#include "programs/signature.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "programs/cache.hpp"
#include "programs/kernel.hpp"
#include "programs/program.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, name, type, kind, bytes)

namespace {

using Kind = KernelParameter::Kind;

constexpr const char* with_descriptions = " -cl-kernel-arg-info";

std::string element_type(const KernelParameter& parameter) {
  const std::string_view type = trimmed(parameter.type);
  return std::string(trimmed(type.substr(0, type.size() - (type.ends_with('*') ? 1 : 0))));
}

// Leaves the size 0 if the type is one of the user's own.
void describe_built_in(KernelParameter& parameter) {
  const std::map<std::string_view, size_t> scalars{{"void", 1},   {"char", 1}, {"uchar", 1}, {"short", 2},
                                                   {"ushort", 2}, {"int", 4},  {"uint", 4},  {"long", 8},
                                                   {"ulong", 8},  {"half", 2}, {"float", 4}, {"double", 8}};
  const std::string type = element_type(parameter);
  for (const auto& [name, bytes] : scalars) {
    if (type == name) {
      parameter.bytes = bytes;
      if (parameter.kind == Kind::other)
        parameter.kind = name == "float" || name == "double" ? Kind::real : Kind::integer;
    }
    for (const int width : {2, 3, 4, 8, 16}) {
      if (type == fmt::format("{}{}", name, width)) parameter.bytes = bytes * (width == 3 ? 4 : width);
    }
  }
}

KernelParameter ask_driver(const cl::Kernel& kernel, cl_uint index) {
  KernelParameter parameter{kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                            kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)};
  const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
  const bool is_image = access != CL_KERNEL_ARG_ACCESS_NONE && !contains(parameter.type, "*");
  if (is_image || parameter.type == "sampler_t") return parameter.kind = Kind::image, parameter;
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
    parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::pointer;
  describe_built_in(parameter);
  return parameter;
}

// The type's words may have become macros further down.
std::string questions_about(const KernelParameter& parameter) {
  std::string text;
  for (const std::string_view word : split(parameter.type, " *[]()")) {
    if (!word.starts_with("__") && !parse_number(word)) text += fmt::format("#undef {}\n", word);
  }
  const bool is_spelt_as_pointer = parameter.kind != Kind::other && !trimmed(parameter.type).ends_with('*');
  const std::string value =
      fmt::format("{}*(__typeof__({})*)0", is_spelt_as_pointer ? "*" : "", element_type(parameter));
  return text +
         fmt::format("*clstream_facts++ = sizeof({0}); *clstream_facts++ = __builtin_classify_type({0});\n", value);
}

// Only the compiler knows what a typedef or struct is, so a kernel added to the source asks it.
void describe_own_types(Device& device, Source source, std::span<KernelParameter* const> unknown) {
  constexpr cl_ulong integer_class = 1;  // as __builtin_classify_type counts them
  constexpr cl_ulong enum_class = 3;
  constexpr cl_ulong real_class = 8;
  source.text += "\n\n__kernel void clstream_describe_types(__global unsigned long* clstream_facts) {\n";
  for (const KernelParameter* parameter : unknown) source.text += questions_about(*parameter);
  source.text += "}\n";
  Stream stream(device, {});
  const Region memory = Region::allocate(device, 2 * unknown.size() * sizeof(cl_ulong));
  Kernel::get(device, source, "clstream_describe_types").launch(stream, Grid(1, 1), memory.buffer());
  const auto facts = to_host<cl_ulong>(stream, memory, 2 * unknown.size());
  for (size_t i = 0; i < unknown.size(); ++i) {
    unknown[i]->bytes = facts[2 * i];
    if (unknown[i]->kind != Kind::other) continue;
    if (facts[2 * i + 1] == integer_class || facts[2 * i + 1] == enum_class) unknown[i]->kind = Kind::integer;
    if (facts[2 * i + 1] == real_class) unknown[i]->kind = Kind::real;
  }
}

// A type that cannot be named from outside, or has no size, must not cost the other parameters theirs.
void describe_what_can_be(Device& device, const Source& source, std::span<KernelParameter* const> unknown) {
  if (unknown.empty() || !kernel_failure_in([&] { describe_own_types(device, source, unknown); }) ||
      unknown.size() == 1)
    return;
  describe_what_can_be(device, source, unknown.first(unknown.size() / 2));
  describe_what_can_be(device, source, unknown.subspan(unknown.size() / 2));
}

std::vector<cl::Kernel> kernels_in(const cl::Program& program) {
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::vector<cl::Kernel> kernels;
  for (const std::string_view name : split(names, ";")) kernels.emplace_back(program, std::string(name).c_str());
  return kernels;
}

// NVIDIA's driver cannot describe a program in which a kernel has no parameters. So each of those is entered as it is,
// and given one in a copy of the program that is only looked at.
const cl::Program& describable_program(Device& device, const Source& source, Signatures& signatures) {
  Source describable = source;
  describable.options += with_descriptions;
  const auto build = [&]() -> const cl::Program& { return program_for(device, describable, Origin::source_only); };
  if (device.hardware().nvidia_sm == 0 || !kernel_failure_in(build)) return build();
  for (const cl::Kernel& kernel : kernels_in(program_for(device, source, Origin::source_only))) {
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() > 0) continue;
    const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
    signatures[name] = {};
    describable.text.insert(0, fmt::format("#define {0}(nothing) {0}(int clstream_unused)\n", name));
  }
  return build();
}

Signatures inspect(Device& device, const Source& source) {
  Signatures signatures;
  std::vector<KernelParameter*> unknown;
  for (const cl::Kernel& kernel : kernels_in(describable_program(device, source, signatures))) {
    const auto [entry, is_new] = signatures.try_emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
    auto& parameters = entry->second;
    for (cl_uint i = 0; is_new && i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
      parameters.push_back(ask_driver(kernel, i));
    for (size_t i = 0; i < parameters.size(); ++i) {
      const bool is_counted_in = i + 1 < parameters.size() && parameters[i + 1].name == parameters[i].name + "_offset";
      const bool matters = parameters[i].kind == Kind::other || (parameters[i].kind == Kind::pointer && is_counted_in);
      if (matters && parameters[i].bytes == 0) unknown.push_back(&parameters[i]);
    }
  }
  describe_what_can_be(device, source, unknown);
  return signatures;
}

std::optional<Signatures> load_signatures(const std::string& key) {
  const auto bytes = cache_load(key);
  if (!bytes) return std::nullopt;
  try {
    return nlohmann::json::from_cbor(*bytes).get<Signatures>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // another build of this version wrote it in another form
  }
}

}  // namespace

bool carries_offset(const std::vector<KernelParameter>& parameters, size_t index) {
  if (parameters[index].kind != Kind::pointer || index + 1 == parameters.size()) return false;
  const KernelParameter& next = parameters[index + 1];
  return next.name == parameters[index].name + "_offset" && next.kind == Kind::integer && next.bytes == sizeof(cl_long);
}

// With the option wherever it works, so that one build serves both ends.
Source runnable(const Device& device, Source source, const Signatures& signatures) {
  const auto has_no_parameters = [](const auto& kernel) { return kernel.second.empty(); };
  if (device.hardware().nvidia_sm == 0 || std::ranges::none_of(signatures, has_no_parameters))
    source.options += with_descriptions;
  return source;
}

Signatures signatures_of(Device& device, const Source& source) {
  if (!source.is_cacheable()) return inspect(device, source);
  const std::string key = cache_key(device.hardware(), {"signatures", source.text, source.options});
  if (auto cached = load_signatures(key)) return std::move(*cached);
  Signatures signatures = inspect(device, source);
  std::string bytes;
  nlohmann::json::to_cbor(signatures, bytes);
  cache_store(key, bytes);
  return signatures;
}

}  // namespace clstream::core
