#include "ops/user_kernels/signature.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "ops/user_kernels/own_types.hpp"
#include "programs/cache.hpp"
#include "programs/program.hpp"

namespace clstream::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, name, type, kind, bytes, numbers, is_constant)

namespace {

using Kind = KernelParameter::Kind;

constexpr const char* with_descriptions = " -cl-kernel-arg-info";

struct NumberType {
  int type, bytes;
  int component;  // the type of a complex number's parts, and else its own
  const char* name;
  const char* in_kernels = "";  // its spellings there
};

// Hosts keep a half in an integer.
constexpr std::array number_types{
    NumberType{CLSTREAM_BYTE, 1, CLSTREAM_BYTE, "byte", "void char uchar"},
    NumberType{CLSTREAM_INT16, 2, CLSTREAM_INT16, "int16", "short ushort half"},
    NumberType{CLSTREAM_INT32, 4, CLSTREAM_INT32, "int32", "int uint"},
    NumberType{CLSTREAM_INT64, 8, CLSTREAM_INT64, "int64", "long ulong"},
    NumberType{CLSTREAM_FLOAT, 4, CLSTREAM_FLOAT, "float", "float"},
    NumberType{CLSTREAM_DOUBLE, 8, CLSTREAM_DOUBLE, "double", "double"},
    NumberType{CLSTREAM_COMPLEX_FLOAT, 8, CLSTREAM_FLOAT, "complex float"},
    NumberType{CLSTREAM_COMPLEX_DOUBLE, 16, CLSTREAM_DOUBLE, "complex double"},
};

const NumberType* find_number_type(int type) {
  const auto* found = std::ranges::find(number_types, type, &NumberType::type);
  return found != number_types.end() ? found : nullptr;
}

// Leaves the size 0 if the type is one of the user's own.
void describe_built_in(KernelParameter& parameter) {
  const std::string type = parameter.element_type();
  for (const NumberType& number : number_types) {
    for (const std::string_view name : split(number.in_kernels, " ")) {
      for (const int width : {1, 2, 3, 4, 8, 16}) {
        if (type != (width == 1 ? std::string(name) : fmt::format("{}{}", name, width))) continue;
        parameter.numbers = number.type;
        parameter.bytes = number.bytes * (width == 3 ? 4 : width);
        if (width == 1 && parameter.kind == Kind::other) parameter.kind = number.type > 0 ? Kind::real : Kind::integer;
      }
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
  parameter.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  describe_built_in(parameter);
  return parameter;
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
    for (KernelParameter& parameter : parameters) {
      if (parameter.kind != Kind::image && parameter.bytes == 0) unknown.push_back(&parameter);
    }
  }
  describe_own_types(device, source, unknown);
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

Elements Elements::of_type(int type) {
  const NumberType* number = find_number_type(type);
  return {type, number != nullptr ? number->bytes : 0};
}

void Elements::require_to_serve_as(Elements wanted, const std::string& parameter_type) const {
  const NumberType* given = find_number_type(type);
  const NumberType* taken = find_number_type(wanted.type);
  require((given != nullptr || type == 0) && bytes >= 0, "no array has the type {} and elements of {} bytes", type,
          bytes);
  if (type == CLSTREAM_BYTE || wanted.type == CLSTREAM_BYTE) return;
  if (given != nullptr && taken != nullptr) {
    require(given->component == taken->component, "it is a {}, to numbers of the type {}, but got an array of {}",
            parameter_type, taken->name, given->name);
  }
  require(bytes == 0 || wanted.bytes == 0 || bytes % wanted.bytes == 0 || wanted.bytes % bytes == 0,
          "it is a {}, to elements of {} bytes, but those of the array have {}", parameter_type, wanted.bytes, bytes);
}

std::string KernelParameter::element_type() const {
  const std::string_view text = trimmed(type);
  return std::string(trimmed(text.substr(0, text.size() - (text.ends_with('*') ? 1 : 0))));
}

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
