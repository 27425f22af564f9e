// The four element types, and arrays of them on a device.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string>

#include "batch/shape.hpp"
#include "programs/atomics.hpp"
#include "runtime/memory.hpp"

namespace clstream::core {

struct ElementType {
  Precision precision = Precision::fp64;
  int components = 1;  // 2 for complex numbers

  [[nodiscard]] size_t real_bytes() const { return precision == Precision::fp64 ? sizeof(double) : sizeof(float); }
  [[nodiscard]] size_t bytes() const { return components * real_bytes(); }
  [[nodiscard]] bool is_real_double() const { return precision == Precision::fp64 && components == 1; }
  [[nodiscard]] std::string name() const {
    return std::string(components == 2 ? "complex " : "") + real_name(precision);
  }
  [[nodiscard]] double flops(Shape s) const { return 2.0 * components * components * s.m * s.n * s.k; }
  void require_fits(clstream_scalar value, const char* role) const {
    require(components == 2 || value.imag == 0, "{} has the imaginary part {}, but the type is real", role, value.imag);
  }
  // Two reals, as kernels take a factor in either precision.
  [[nodiscard]] std::array<std::byte, 16> scalar_bytes(clstream_scalar value) const {
    using Bytes = std::array<std::byte, 16>;
    if (precision == Precision::fp64) return std::bit_cast<Bytes>(value);
    return std::bit_cast<Bytes>(std::array<float, 4>{static_cast<float>(value.real), static_cast<float>(value.imag)});
  }
  auto operator<=>(const ElementType&) const = default;
};

inline ElementType element_type(clstream_type type) {
  switch (type) {
    case CLSTREAM_FLOAT: return {Precision::fp32, 1};
    case CLSTREAM_DOUBLE: return {Precision::fp64, 1};
    case CLSTREAM_COMPLEX_FLOAT: return {Precision::fp32, 2};
    case CLSTREAM_COMPLEX_DOUBLE: return {Precision::fp64, 2};
  }
  fail(CLSTREAM_INVALID_ARGUMENT, "{} is no clstream_type", static_cast<int>(type));
}

constexpr const char* how_to_write_a_type = "expected float, double, complex float or complex double";

inline std::optional<ElementType> parse_type(std::string_view text) {
  const std::string lower = lowercase(text);
  const auto words = split(lower, " -_\t\r\n");
  const bool complex = words.size() == 2 && words[0] == "complex";
  if (words.size() != (complex ? 2 : 1) || (words.back() != "float" && words.back() != "double")) return std::nullopt;
  return ElementType{words.back() == "double" ? Precision::fp64 : Precision::fp32, complex ? 2 : 1};
}

constexpr int max_batch_count = 1 << 30;

constexpr int ceil_div(int64_t total, int64_t part) { return static_cast<int>((total + part - 1) / part); }

inline void require_count(int count) {
  require(count >= 0 && count <= max_batch_count, "the count {} is not between 0 and {}", count, max_batch_count);
}

inline void require_support(const Device& device, ElementType type) {
  if (type.precision == Precision::fp64 && !device.hardware().fp64) {
    fail(CLSTREAM_UNSUPPORTED, "{} has no double precision (cl_khr_fp64); CLSTREAM_DEVICE can choose another device",
         device.hardware().name);
  }
}

// An array on the device as kernels take it: a buffer, and an index into it.
struct Array {
  Region region;
  int64_t start = 0;  // in words

  Array() = default;
  explicit Array(Region whole) : region(std::move(whole)) {}
  // Throws unless the pointer is aligned to a word and followed by `bytes` of memory on the device.
  Array(const Device& device, const void* pointer, size_t word_bytes, size_t bytes, std::string_view role)
      : region(locate(device, pointer, bytes, role)), start(static_cast<int64_t>(region.offset / word_bytes)) {
    require(region.offset % word_bytes == 0, "{} {} is not aligned to {} bytes", role, pointer, word_bytes);
  }
  [[nodiscard]] const cl::Buffer& buffer() const { return region.buffer(); }
  [[nodiscard]] cl_mem buffer_or_null() const { return region.allocation ? buffer()() : nullptr; }
};

}  // namespace clstream::core
