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

std::string element_type(const KernelParameter& parameter) {
  return std::string(trimmed(parameter.type.substr(0, parameter.type.find('*'))));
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
  if (parameter.type.starts_with("image") || parameter.type == "sampler_t") {
    fail(CLSTREAM_UNSUPPORTED, "the parameter {} is an {}: kernels can take pointers and values only", parameter.name,
         parameter.type);
  }
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
    parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::pointer;
  describe_built_in(parameter);
  return parameter;
}

// Only the compiler knows what a typedef or struct is, so a kernel added to the source asks it.
void describe_own_types(Device& device, Source source, const std::vector<KernelParameter*>& unknown) {
  constexpr cl_ulong integer_class = 1;  // as __builtin_classify_type counts them
  constexpr cl_ulong enum_class = 3;
  constexpr cl_ulong real_class = 8;
  source.text += "\nkernel void clstream_describe_types(global ulong* clstream_facts) {\n";
  for (const KernelParameter* parameter : unknown) {
    source.text +=
        fmt::format("*clstream_facts++ = sizeof({0}); *clstream_facts++ = __builtin_classify_type(*({0}*)0);\n",
                    element_type(*parameter));
  }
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

const cl::Program& describable_program(Device& device, const Source& source) try {
  return program_for(device, source, Origin::source_only);
} catch (const Failure& failure) {
  if (std::string_view(failure.what()).find("Parsing error near '}'") == std::string_view::npos) throw;
  fail(failure.status(), "{}NVIDIA's driver says this of a kernel without parameters: give each kernel at least one",
       failure.what());
}

Signatures inspect(Device& device, const Source& source) {
  const cl::Program& program = describable_program(device, source);
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  Signatures signatures;
  std::vector<KernelParameter*> unknown;
  for (const std::string_view name : split(names, ";")) {
    const cl::Kernel kernel(program, std::string(name).c_str());
    auto& parameters = signatures[std::string(name)];
    parameters.resize(kernel.getInfo<CL_KERNEL_NUM_ARGS>());
    for (cl_uint i = 0; i < parameters.size(); ++i) {
      parameters[i] = ask_driver(kernel, i);
      if (parameters[i].bytes == 0) unknown.push_back(&parameters[i]);
    }
  }
  if (!unknown.empty()) describe_own_types(device, source, unknown);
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

Signatures signatures_of(Device& device, const Source& source) {
  const std::string key = cache_key(device.hardware(), {"signatures", source.text, source.options});
  if (auto cached = load_signatures(key)) return std::move(*cached);
  Signatures signatures = inspect(device, source);
  std::string bytes;
  nlohmann::json::to_cbor(signatures, bytes);
  cache_store(key, bytes);
  return signatures;
}

}  // namespace clstream::core
