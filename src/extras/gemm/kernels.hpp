// The kernels of gemm.cl for one type on one device.
#pragma once

#include "entry.hpp"
#include "gemm/problem.hpp"

namespace clstream::extras {

// The defines of gemm.cl and its tiles. Lengths count reals.
struct GemmTiling {
  int part_m, part_n;
  int teams_m, teams_n;
  int lanes;
  int stages;
  int tile_m = 0, tile_n = 0;  // 0 for matrix instructions
  int depth;                   // of one launch, unless C is small
};

struct GemmKernels {
  GemmTiling tiling;
  Kernel pack_a, pack_b, multiply, add_slabs;
};

// Built once.
const GemmKernels& gemm_kernels(clstream_device* device, clstream_type type);

}  // namespace clstream::extras
