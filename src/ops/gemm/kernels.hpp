// The kernels of gemm.cl for one type on one device.
#pragma once

#include "ops/gemm/problem.hpp"
#include "programs/kernel.hpp"

namespace clstream::core::gemm {

// The defines of gemm.cl and its tiles. Lengths count reals.
struct Tiling {
  int part_m, part_n;
  int teams_m, teams_n;
  int lanes;
  int stages;
  int tile_m = 0, tile_n = 0;  // 0 for matrix instructions
  int depth;                   // of one launch, unless C is small
};

struct Kernels {
  Tiling tiling;
  Kernel &pack_a, &pack_b, &multiply, &add_slabs;
};

// That of the kernels which will serve unless a self-test fails. It can be compiled while those run.
Source likely_source(const Device& device, ElementType type);
// Built and tested once.
const Kernels& kernels_for(Device& device, ElementType type);

}  // namespace clstream::core::gemm
