// The checks of arguments that all kinds of plan share.
#pragma once

#include <fmt/ranges.h>

#include "../entry.hpp"
#include "generator.hpp"

namespace clstream::fft {

using extras::require;

// Where a plan runs, and on what.
struct Target {
  clstream_device* device = nullptr;
  bool is_double = false;
  bool is_real = false;

  Target(clstream_device* wanted, clstream_type type)
      : is_double(type == CLSTREAM_DOUBLE || type == CLSTREAM_COMPLEX_DOUBLE),
        is_real(type == CLSTREAM_FLOAT || type == CLSTREAM_DOUBLE) {
    require(is_double || is_real || type == CLSTREAM_COMPLEX_FLOAT, "{} is no clstream_type", static_cast<int>(type));
    const clstream_device_info& info = device_info(wanted);
    if (is_double && info.has_fp64 == 0) extras::fail(CLSTREAM_UNSUPPORTED, "{} has no double precision", info.name);
    check(clstream_device_get(info.index, &device));
  }
  [[nodiscard]] size_t complex_bytes() const { return is_double ? 16 : 8; }
  [[nodiscard]] size_t signal_bytes() const { return complex_bytes() / (is_real ? 2 : 1); }
  [[nodiscard]] size_t spectrum_length(size_t length) const { return is_real ? length / 2 + 1 : length; }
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
  extras::fail(CLSTREAM_UNSUPPORTED, "a transform of {} has {}", fmt::join(sizes, "x"),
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

inline void require_fit(clstream_device* device, const Extent& extent) {
  const clstream_device_info& info = device_info(device);
  if (extent.elements <= info.memory_bytes / extent.element_bytes) return;
  extras::fail(CLSTREAM_OUT_OF_MEMORY, "{} has {} elements of {} bytes, but {} has only {} bytes of memory",
               extent.role, extent.elements, extent.element_bytes, info.name, info.memory_bytes);
}

inline void require_memory(clstream_device* device, const void* pointer, const Extent& extent) {
  const extras::Location found = extras::locate(pointer, extent.bytes(), extent.role);
  require(found.device == device, "{}: the memory is on device {}, but the plan is for device {}", extent.role,
          device_info(found.device).index, device_info(device).index);
  require(found.offset_bytes % extent.element_bytes == 0,
          "{}: the pointer is {} bytes inside its allocation, which is no whole number of elements of {} bytes",
          extent.role, found.offset_bytes, extent.element_bytes);
}

inline void require_apart(const void* one, const Extent& one_extent, const void* other, const Extent& other_extent) {
  const auto a = reinterpret_cast<uintptr_t>(one);
  const auto b = reinterpret_cast<uintptr_t>(other);
  require(a + one_extent.bytes() <= b || b + other_extent.bytes() <= a,
          "{} ({} bytes at {}) and {} ({} bytes at {}) overlap", one_extent.role, one_extent.bytes(), one,
          other_extent.role, other_extent.bytes(), other);
}

}  // namespace clstream::fft
