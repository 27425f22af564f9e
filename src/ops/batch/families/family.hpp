// A family of batch kernels: whom it serves, a source file, a rule for its parameters, and a way to launch it.
#pragma once

#include <span>
#include <string_view>

#include "ops/batch/products.hpp"
#include "programs/kernel.hpp"
#include "tables.h"

namespace clstream::core {

// What a kernel is compiled for.
struct Variant {
  ElementType type;
  bool fixed_shape = false;
  Shape shape;                 // for an any-shape kernel, the size of block that it suits best
  bool b_transposed = false;   // every B is; otherwise an any-shape kernel decides for each record
  bool one_sum_per_c = false;  // no two teams add to one element, so the order of the atomics does not matter

  auto operator<=>(const Variant&) const = default;
};

inline Variant own_variant_of(const Products& products) {
  return {products.type, true, products.largest, products.every_b_is_transposed()};
}

// The parameters of a kernel. Each family's source file says what they mean there.
struct Tiling {
  int tile_m = 1, tile_n = 1;    // the piece of C in the registers of one warp or work-item
  int depth = 1;                 // along k, at a time
  int run = 1;                   // the most records that one team takes in a row
  int warps = 1;                 // mma
  int items_m = 1, items_n = 1;  // of a group: work-items in portable, warps in mma-large
  int stages = 3;                // mma-large
  int width = 2, edge = 0;       // cpu

  auto operator<=>(const Tiling&) const = default;
};

// A member of Tiling that a tuning file may set, and the values that the kernel is right for.
struct Knob {
  std::string_view name;
  int Tiling::*field;
  int least, most;
  const char* macro = nullptr;  // its define, if it is the family's own
};

// The largest one that a family uses, of kernels/matrix_instructions.h and kernels/mfma_instruction.h.
enum class MatrixInstruction { none, m8n8k4, m16n8k4, mfma };

struct Family {
  const char* name;
  const char* file;
  std::span<const char* const> headers;  // that stand before it
  const char* requirement = nullptr;     // `runs_on` in words
  bool (*runs_on)(const Hardware&) = nullptr;
  bool has_stand_in = false;  // so that a setting can force it on any other device too
  bool (*serves)(ElementType) = [](ElementType) { return true; };
  bool (*suits)(Shape) = [](Shape) { return true; };  // better than the family that would serve otherwise
  // It has the fixed-shape kernels for the shapes that it suits, and no others. It is not in the table.
  const Family* specialist = nullptr;
  bool adds_atomically = true;
  MatrixInstruction instruction = MatrixInstruction::none;
  // The any-shape kernel for blocks up to this size. There are few, so that a short run compiles little.
  Shape (*size_class)(Shape largest) = nullptr;
  Tiling (*rule)(const Hardware&, const Variant&);
  std::span<const Knob> knobs;
  // Why knobs that are each within their range cannot be used together, or null.
  const char* (*objection_to)(const Hardware&, const Variant&, const Tiling&);
  void (*launch)(Kernel&, Scratch&, const Products&, const Variant&, const Tiling&);
};

// The table of src/meson.build. A later family is preferred to an earlier one.
std::span<const Family* const> families();
#define DECLARE_FAMILY(identifier, name) extern const Family identifier##_family;
CLSTREAM_FAMILIES(DECLARE_FAMILY)
extern const Family portable_small_family, mma_large_family;

}  // namespace clstream::core
