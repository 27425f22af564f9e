// The checks of arguments that all kinds of plan share.
#pragma once

#include <climits>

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

inline size_t checked_length(int length) {
  require(length > 0, "a transform cannot have the length {}", length);
  if (const size_t rest = unserved_factor(length); rest > 1)
    extras::fail(CLSTREAM_UNSUPPORTED, "the length {} has the factor {}, but only primes up to 13 are served", length,
                 rest);
  return length;
}

inline std::array<size_t, 3> checked_sizes(const int* sizes) {
  require(sizes != nullptr, "the sizes are null");
  const std::array checked{checked_length(sizes[0]), checked_length(sizes[1]), checked_length(sizes[2])};
  if (checked[0] * checked[1] > INT_MAX / checked[2])
    extras::fail(CLSTREAM_UNSUPPORTED, "a grid of {}x{}x{} has 2^31 points or more", sizes[0], sizes[1], sizes[2]);
  return checked;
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
