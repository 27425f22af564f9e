// A device pointer and the type of its element, in the room of a bare pointer, which is all that a clstream_factor has.
#pragma once

#include <bit>
#include <optional>

#include "runtime/memory.hpp"

namespace clstream::core {

// No address has the highest bit, which is the mark. No element's address has the lowest two, which hold the type.
struct TypedPointer {
  static constexpr uintptr_t mark = uintptr_t{1} << 63, type_bits = 3;

  const void* pointer;
  clstream_type type;

  // What cannot be one becomes a typed null, which every call refuses.
  [[nodiscard]] const void* encoded() const {
    const auto address = std::bit_cast<uintptr_t>(pointer);
    const auto type_index = static_cast<uintptr_t>(type) - CLSTREAM_FLOAT;
    const bool is_valid = is_device_address(pointer) && (address & type_bits) == 0 && type_index <= type_bits;
    return std::bit_cast<const void*>(is_valid ? mark | address | type_index : mark);
  }

  // Nothing, for a bare pointer.
  static std::optional<TypedPointer> decoded(const void* given) {
    const auto bits = std::bit_cast<uintptr_t>(given);
    if ((bits & mark) == 0) return std::nullopt;
    return TypedPointer{std::bit_cast<const void*>(bits & ~(mark | type_bits)),
                        static_cast<clstream_type>(CLSTREAM_FLOAT + (bits & type_bits))};
  }
};

}  // namespace clstream::core
