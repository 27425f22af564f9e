// A batch that has been checked and whose pointers are resolved: what a kernel family launches.
#pragma once

#include "ops/batch/batch.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

// The elements of A, B and C.
inline std::array<int64_t, 3> block_sizes(Shape s) {
  return {int64_t{s.m} * s.k, int64_t{s.k} * s.n, int64_t{s.m} * s.n};
}

// The rooms of scratch memory that one launch uses at the same time.
enum RecordsRoom : size_t { regrouped_records, uploaded_records, fenced_records };

struct Products {
  ElementType type;
  clstream_scalar alpha{1, 0};
  int transposed_up_to = 0;
  Array a{}, b{}, c{}, records{};
  std::optional<PinnedRing::Slot> staged{};  // holds the records instead, if they are yet to be uploaded
  Records layout;                            // of those on the device
  Shape smallest{}, largest{};               // bounds on each dimension
  Shape typical{};                           // roughly the mean of each dimension
  bool scattered = false;                    // known to have few neighbours that share a C
  bool reproducible = false;
  std::array<int64_t, 3> capacities{};  // the elements of A, B and C that blocks may use
  bool is_bounded = false;              // no block may exceed those, whatever it costs to see to that

  // For the library's own batches, which need no checks.
  static Products of_copies(Stream& stream, ElementType type, Shape shape, bool b_transposed, const auto& a,
                            const auto& b, const auto& c, const std::vector<clstream_offsets>& entries) {
    const auto copy_of = [&](const auto& values) { return Array(to_device(stream, values)); };
    return {type,
            {1, 0},
            b_transposed ? Batch::b_always_transposed : Batch::b_never_transposed,
            copy_of(a),
            copy_of(b),
            copy_of(c),
            copy_of(entries),
            {},
            {.count = static_cast<int>(entries.size())},
            shape,
            shape,
            shape};
  }

  [[nodiscard]] int count() const { return layout.count; }
  [[nodiscard]] bool is_pure() const { return smallest == largest; }
  [[nodiscard]] bool every_b_is_transposed() const { return std::max(largest.n, largest.k) <= transposed_up_to; }
  [[nodiscard]] double flops() const { return count() * type.flops(typical); }
  [[nodiscard]] std::string name() const { return (is_pure() ? largest.name() : "mixed") + " " + type.name(); }
  // Whether it is bounded, and only the device has its records.
  [[nodiscard]] bool needs_fence() const { return is_bounded && layout.host == nullptr; }
  // How many C offsets may share a bin when records are grouped by C. Only speed depends on it.
  [[nodiscard]] int bin_width() const;
};

// Throws if anything that can be seen from the host is wrong. With CLSTREAM_CHECK it also reads the device's records.
Products prepare(Stream& stream, const Batch& batch);

}  // namespace clstream::core
