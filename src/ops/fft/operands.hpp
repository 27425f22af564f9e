// The checks of arguments that all kinds of plan share.
#pragma once

#include <fmt/ranges.h>

#include <span>

#include "ops/fft/generator.hpp"
#include "ops/operands.hpp"

namespace clstream::core::fft {

// Where a plan runs, and on what.
struct Target {
  Device& device;
  ElementType type;  // of the signal

  Target(Device& device, ElementType type) : device(device), type(type) { require_support(device, type); }
  [[nodiscard]] size_t complex_bytes() const { return 2 * type.real_bytes(); }
  [[nodiscard]] size_t spectrum_length(size_t length) const { return type.is_real() ? length / 2 + 1 : length; }
};

// Kernels count points in 32 bits, and a chirp's lines are more than twice as long.
inline void require_few_points(std::span<const int> sizes) {
  double points = 1;
  bool has_large_prime = false;
  for (const int size : sizes) {
    require(size > 0, "a transform cannot have the length {}", size);
    points *= size;
    has_large_prime |= unserved_factor(size) > 1;
  }
  if (points < (has_large_prime ? 0x1p29 : 0x1p31)) return;
  fail(CLSTREAM_UNSUPPORTED, "a transform of {} has {}", fmt::join(sizes, "x"),
       has_large_prime ? "a prime factor above 13, and 2^29 points or more" : "2^31 points or more");
}

inline size_t checked_length(int length) {
  require_few_points({&length, 1});
  return length;
}

inline std::array<size_t, 3> checked_sizes(const int* sizes) {
  require(sizes != nullptr, "the sizes are null");
  require_few_points({sizes, 3});
  return {size_t(sizes[0]), size_t(sizes[1]), size_t(sizes[2])};
}

// The memory that an argument must have.
struct Extent {
  const char* role;
  size_t elements, element_bytes;

  [[nodiscard]] size_t bytes() const {
    require(elements <= PTRDIFF_MAX / element_bytes, "{}: no memory holds {} elements", role, elements);
    return elements * element_bytes;
  }
};

inline void require_fit(Device& device, const Extent& extent) {
  const Hardware& info = device.hardware();
  if (extent.elements <= info.memory_bytes / extent.element_bytes) return;
  fail(CLSTREAM_OUT_OF_MEMORY, "{} has {} elements of {} bytes, but {} has only {} bytes of memory", extent.role,
       extent.elements, extent.element_bytes, info.name, info.memory_bytes);
}

inline Region locate_elements(const Device& device, const void* pointer, const Extent& extent) {
  Region found = locate(device, pointer, extent.bytes(), extent.role);
  require(found.offset % extent.element_bytes == 0,
          "{}: the pointer is {} bytes inside its allocation, which is no whole number of elements of {} bytes",
          extent.role, found.offset, extent.element_bytes);
  return found;
}

inline void require_apart(const void* one, const Extent& one_extent, const void* other, const Extent& other_extent) {
  const auto a = reinterpret_cast<uintptr_t>(one);
  const auto b = reinterpret_cast<uintptr_t>(other);
  require(a + one_extent.bytes() <= b || b + other_extent.bytes() <= a,
          "{} ({} bytes at {}) and {} ({} bytes at {}) overlap", one_extent.role, one_extent.bytes(), one,
          other_extent.role, other_extent.bytes(), other);
}

}  // namespace clstream::core::fft
