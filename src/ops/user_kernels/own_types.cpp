#include "ops/user_kernels/own_types.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "base/text.hpp"
#include "programs/kernel.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

// A type cannot be asked for its members. But a value of it can be given 1.5 for each, and the bytes then tell.
constexpr size_t specimen_bytes = 256;
constexpr size_t most_specimen_members = specimen_bytes / sizeof(cl_short);

// What the added kernel writes about one type.
struct TypeFacts {
  static constexpr cl_ulong integer = 1, enumeration = 3, decayed_array = 5, real = 8, structure = 12,
                            union_of_types = 13, array = 14;

  cl_ulong bytes;
  cl_ulong type_class;  // one of the above, as __builtin_classify_type counts them
  std::array<char, specimen_bytes> specimen;

  // The first lane speaks for a vector, since one of three has a fourth that is undefined.
  template <class Number>
  [[nodiscard]] bool consists_of() const {
    const auto numbers = std::bit_cast<std::array<Number, specimen_bytes / sizeof(Number)>>(specimen);
    const bool has_members = type_class == structure || type_class == array || type_class == decayed_array;
    const size_t count = has_members ? bytes / sizeof(Number) : 1;
    return bytes % sizeof(Number) == 0 && count <= numbers.size() &&
           std::all_of(numbers.begin(), numbers.begin() + count,
                       [](Number x) { return x == static_cast<Number>(1.5); });
  }

  [[nodiscard]] int numbers() const {
    if (type_class == union_of_types) return 0;
    if (consists_of<cl_double>()) return CLSTREAM_DOUBLE;
    if (consists_of<cl_float>()) return CLSTREAM_FLOAT;
    if (consists_of<cl_long>()) return CLSTREAM_INT64;
    if (consists_of<cl_int>()) return CLSTREAM_INT32;
    if (consists_of<cl_short>()) return CLSTREAM_INT16;
    return consists_of<cl_char>() ? CLSTREAM_BYTE : 0;
  }
};

// The type's words may have become macros further down.
std::string questions_about(const KernelParameter& parameter, bool with_specimen) {
  std::string text;
  for (const std::string_view word : split(parameter.type, " *[]()")) {
    if (!word.starts_with("__") && !parse_number(word)) text += fmt::format("#undef {}\n", word);
  }
  const bool is_spelt_as_pointer =
      parameter.kind != KernelParameter::Kind::other && !trimmed(parameter.type).ends_with('*');
  // The comma drops the address space that a pointer's target has.
  const std::string type = is_spelt_as_pointer ? fmt::format("__typeof__((0, *({})0))", parameter.element_type())
                                               : fmt::format("__typeof__({})", parameter.element_type());
  text +=
      fmt::format("clstream_facts[0] = sizeof({0}); clstream_facts[1] = __builtin_classify_type(*({0}*)0);\n", type);
  if (with_specimen) text += fmt::format("CLSTREAM_SPECIMEN({})\n", type);
  return text + fmt::format("clstream_facts += {};\n", sizeof(TypeFacts) / sizeof(cl_ulong));
}

// An array of one specimen lets a vector have spare initializers, and NVIDIA's compiler takes no __typeof__ for a
// member of a struct. A type that is too large gets no specimen.
std::string asking_kernel(std::span<KernelParameter* const> parameters, bool with_specimens) {
  std::string text =
      fmt::format(R"(

#pragma clang diagnostic ignored "-Weverything"
#define CLSTREAM_SPECIMEN(type) if (sizeof(type) <= {1}) {{ \
  type clstream_specimen[1] = {{{0}}}; \
  for (int clstream_i = 0; clstream_i < sizeof(clstream_specimen); ++clstream_i) \
    ((__global char*)(clstream_facts + 2))[clstream_i] = ((char*)&clstream_specimen)[clstream_i]; }}
__kernel void clstream_describe_types(__global unsigned long* clstream_facts) {{
)",
                  fmt::join(std::vector<std::string_view>(most_specimen_members, "1.5f"), ","), specimen_bytes);
  for (const KernelParameter* parameter : parameters) text += questions_about(*parameter, with_specimens);
  return text + "}\n";
}

void ask_compiler(Device& device, Source source, std::span<KernelParameter* const> parameters, bool with_specimens) {
  using enum KernelParameter::Kind;
  source.text += asking_kernel(parameters, with_specimens);
  Kernel& kernel = Kernel::get(device, source, "clstream_describe_types");
  Stream stream(device, {});
  const Region memory = to_device(stream, std::vector<TypeFacts>(parameters.size()));
  kernel.launch(stream, Grid(1, 1), memory.buffer());
  const auto all_facts = to_host<TypeFacts>(stream, memory, parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const TypeFacts& facts = all_facts[i];
    KernelParameter& parameter = *parameters[i];
    parameter.bytes = facts.bytes;
    parameter.numbers = facts.numbers();
    if (parameter.kind != other) continue;
    if (facts.type_class == TypeFacts::integer || facts.type_class == TypeFacts::enumeration) parameter.kind = integer;
    if (facts.type_class == TypeFacts::real) parameter.kind = real;
  }
}

}  // namespace

// A type that cannot be named from outside, or has no size, must not cost the others theirs. Nor must one lose its size
// because no number can initialize it.
void describe_own_types(Device& device, const Source& source, std::span<KernelParameter* const> parameters) {
  const auto is_answered = [&](bool with_specimens) {
    return !kernel_failure_in([&] { ask_compiler(device, source, parameters, with_specimens); });
  };
  if (parameters.empty() || is_answered(true)) return;
  if (parameters.size() == 1) return static_cast<void>(is_answered(false));
  describe_own_types(device, source, parameters.first(parameters.size() / 2));
  describe_own_types(device, source, parameters.subspan(parameters.size() / 2));
}

}  // namespace clstream::core
