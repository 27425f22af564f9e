#include "programs/elements.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace clstream::core {
namespace {

struct NumberType {
  int type, bytes;
  int component;  // the type of a complex number's parts, and else its own
  const char* name;
};

const NumberType* find_number_type(int type) {
  static constexpr std::array<NumberType, 8> all{{{CLSTREAM_BYTE, 1, CLSTREAM_BYTE, "byte"},
                                                  {CLSTREAM_INT16, 2, CLSTREAM_INT16, "int16"},
                                                  {CLSTREAM_INT32, 4, CLSTREAM_INT32, "int32"},
                                                  {CLSTREAM_INT64, 8, CLSTREAM_INT64, "int64"},
                                                  {CLSTREAM_FLOAT, 4, CLSTREAM_FLOAT, "float"},
                                                  {CLSTREAM_DOUBLE, 8, CLSTREAM_DOUBLE, "double"},
                                                  {CLSTREAM_COMPLEX_FLOAT, 8, CLSTREAM_FLOAT, "complex float"},
                                                  {CLSTREAM_COMPLEX_DOUBLE, 16, CLSTREAM_DOUBLE, "complex double"}}};
  const auto* found = std::ranges::find(all, type, &NumberType::type);
  return found != all.end() ? found : nullptr;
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

}  // namespace clstream::core
